// Runs beside the sandbox's Docker daemon, in its network. See recipe/files/libexec/start-docker.
import { outwardPorts } from "@deskhand/protocol/link";
import { listEndpoints } from "./neighbours.ts";
import { createContainerProxy } from "./proxy.ts";

const [daemonSocket = "", sandbox = ""] = process.argv.slice(2);

createContainerProxy({
  gateway: { host: sandbox, port: outwardPorts.web },
  endpoints: (from) => listEndpoints(daemonSocket, from),
}).listen(outwardPorts.web, "0.0.0.0");
