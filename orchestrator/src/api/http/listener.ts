import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { codeOf, messageOf, UserError } from "../../base/errors.ts";
import type { Host } from "../../work/feature.ts";

export type Front = Host;

export interface Listener {
  port: number;
  /** Until this is called, every request is told that the server is starting. */
  serve(front: Front): void;
  close(): void;
}

const STARTING: Front = {
  request({ url }, response) {
    // A first start, or a wait for the lock, can take any time, and is no reason to be restarted.
    if (url === "/livez")
      return void response.writeHead(200, { "content-type": "application/json" }).end('{"ok":true}');
    const error = { code: "starting", message: "Deskhand is starting. Try again in a moment." };
    response.writeHead(503, { "content-type": "application/json", "retry-after": "2" }).end(JSON.stringify({ error }));
  },
  upgrade: (_request, socket) => socket.destroy(),
};

/** The port is taken before anything else is set up, so that a busy one leaves nothing half-made. */
export async function listen(bind: string, port: number): Promise<Listener> {
  let front = STARTING;
  // An upload may take any time. Node would then wait for ever for headers too, which anyone can leave unfinished.
  const server = createServer(
    { requestTimeout: 0, headersTimeout: 60_000, keepAliveTimeout: 72_000 },
    (request, response) => front.request(request, response),
  );
  server.on("upgrade", (request, socket, head) => front.upgrade(request, socket, head));
  await new Promise<void>((resolve, reject) => server.on("error", reject).listen(port, bind, resolve)).catch(
    (error) => {
      throw codeOf(error) === "EADDRINUSE"
        ? new UserError(
            "port_busy",
            `Port ${port} on ${bind} is in use. Stop what is using it, or choose another with DESKHAND_PORT.`,
          )
        : new UserError(
            "cannot_listen",
            `Cannot listen on ${bind} port ${port} (${messageOf(error)}). Check DESKHAND_BIND and DESKHAND_PORT.`,
          );
    },
  );
  return {
    port: (server.address() as AddressInfo).port,
    serve(next) {
      front = next;
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
