import { execFile } from "node:child_process";
import { createServer, type Socket } from "node:net";
import { promisify } from "node:util";
import { ignore, logFailure, reasonOf } from "../../shared/failures.ts";
import { dial } from "../../shared/streams.ts";

const CLIENTS_SOCKET = "/run/user/1000/docker.sock";
const DAEMON_SOCKET = "/run/user/1000/dockerd.sock";

/**
 * Holds Docker's socket until there is a daemon, so that a library such as Testcontainers starts one as the `docker`
 * command does. Once it is up, a link to its own socket takes this one's place.
 */
export function startDockerOnFirstUse(environment: () => Promise<NodeJS.ProcessEnv>): void {
  let starting: Promise<unknown> | undefined;

  async function carry(client: Socket): Promise<void> {
    starting ??= environment()
      .then((env) => promisify(execFile)("/opt/desk/libexec/start-docker", { env }))
      .finally(() => {
        starting = undefined;
      });
    await starting;
    const daemon = (await dial(DAEMON_SOCKET)).on("error", () => client.destroy());
    if (client.destroyed) return void daemon.destroy();
    client.on("close", () => daemon.destroy());
    client.pipe(daemon).pipe(client);
  }

  createServer({ allowHalfOpen: true }, (client) => {
    carry(client.on("error", ignore)).catch((error) => refuse(client, error));
  })
    .on("error", logFailure("Docker's socket could not be opened"))
    .listen(CLIENTS_SOCKET);
}

/** In the form of the daemon's own errors, which every client shows. */
function refuse(client: Socket, error: unknown): void {
  const said = error instanceof Error && "stderr" in error && String(error.stderr).trim();
  const body = JSON.stringify({ message: said || reasonOf(error) });
  const head = `Content-Type: application/json\r\nContent-Length: ${Buffer.byteLength(body)}\r\nConnection: close`;
  client.resume().end(`HTTP/1.1 503 Service Unavailable\r\n${head}\r\n\r\n${body}`);
}
