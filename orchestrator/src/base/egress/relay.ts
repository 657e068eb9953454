import type { ClientRequest, IncomingMessage } from "node:http";

/** The headers that belong to one connection. */
export const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect)$/i;

/** Sends a sandbox's request on, as `outgoing`, and gives the head of the answer. */
export function passOn(request: IncomingMessage, outgoing: ClientRequest): Promise<IncomingMessage> {
  if (request.headers["transfer-encoding"]) outgoing.setHeader("transfer-encoding", "chunked");
  request.pipe(outgoing);
  return new Promise((resolve, reject) => {
    outgoing.once("response", resolve).on("error", reject);
    outgoing.once("close", () => reject(new Error("it closed the connection")));
  });
}
