import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { SOCKET_REFUSED, sockets } from "@deskhand/protocol";
import { createWebSocketStream } from "ws";
import { codeOf, messageOf, UserError } from "../../../base/errors.ts";
import type { Server } from "../../client/server.ts";
import { openSocket, socketFailure } from "./socket.ts";

/** Listens on loopback, and carries each connection over a socket of its own. One that fails ends no other. */
export async function forward(
  server: Server,
  target: { task: string; port: number },
  local: number,
  warn: (text: string) => void,
): Promise<{ local: number; closed: Promise<unknown> }> {
  function carry(near: Socket): void {
    const socket = openSocket(server, sockets.port, target);
    socket.once("close", (code, reason) => code === SOCKET_REFUSED && warn(reason.toString()));
    socket.once("error", (error) => near.destroyed || warn(socketFailure(server, error).message));
    const far = createWebSocketStream(socket).on("error", () => near.destroySoon());
    near.on("error", () => {}).on("close", () => far.destroy());
    near.on("end", () => far.write(Buffer.alloc(0))).pipe(far, { end: false });
    far.on("end", () => near.destroySoon()).pipe(near);
  }

  const listener = createServer({ allowHalfOpen: true, noDelay: true }, carry).listen(local, "127.0.0.1");
  await once(listener, "listening").catch((error) => {
    const cause = codeOf(error) === "EADDRINUSE" ? "is in use" : `cannot be used (${messageOf(error)})`;
    throw new UserError("port_busy", `Port ${local} on this machine ${cause}. Choose another with --local.`);
  });
  return { local: (listener.address() as AddressInfo).port, closed: once(listener, "close") };
}
