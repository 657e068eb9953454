// A socket file is the one way into the cluster's network namespace, so the host needs no route to it.
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

createServer((client) => {
  pipeline(client, connect({ host: "127.0.0.1", port: 443, noDelay: true }), client, () => {});
}).listen(process.argv[2]);
