// Socket files are the only ways into and out of the cluster's network namespace, so the host needs no route to it.
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

const relayTo = (target) =>
  createServer({ noDelay: true }, (client) => pipeline(client, connect(target), client, () => {}));

relayTo({ host: "127.0.0.1", port: 443, noDelay: true }).listen("api.sock");
relayTo({ path: "database.sock" }).listen(5432);
