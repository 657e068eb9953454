import { once } from "node:events";
import { chmodSync, chownSync, statSync } from "node:fs";
import {
  type ClientHttp2Session,
  connect,
  constants,
  type IncomingHttpHeaders,
  type ServerHttp2Stream,
} from "node:http2";
import { createServer, type Socket } from "node:net";
import { dirname } from "node:path";
import { readAhead } from "@deskhand/protocol/link";
import { ignore } from "../shared/failures.ts";
import { isOpen, reply, sessionOptions, widen } from "../shared/streams.ts";

/** Takes the first connection and removes the socket, so that no later process can pose as the worker. */
export async function acceptWorker(path: string): Promise<ClientHttp2Session> {
  const server = createServer().listen(path, () => {
    chownSync(path, -1, statSync(dirname(path)).gid);
    chmodSync(path, 0o660);
  });
  server.maxConnections = 1;
  const [socket] = (await once(server, "connection")) as [Socket];
  server.close();
  const session = connect("http://worker", { ...sessionOptions, createConnection: () => readAhead(socket) });
  return session.on("connect", () => widen(session));
}

/** Passes a call or a stream to the worker as it is. `body` stands for input that has already been read. */
export function forward(
  worker: ClientHttp2Session,
  stream: ServerHttp2Stream,
  headers: IncomingHttpHeaders,
  body?: Buffer,
): void {
  if (!isOpen(stream)) return;
  const request = worker.request(headers, { endStream: false }).on("error", ignore);
  if (body) request.end(body);
  else stream.pipe(request);
  request.on("response", (response) => {
    if (!isOpen(stream)) return;
    stream.respond(response);
    request.pipe(stream);
  });
  request.on("close", () => {
    if (request.rstCode !== constants.NGHTTP2_NO_ERROR || !stream.headersSent) {
      reply(stream, 502, { message: "The sandbox's worker dropped the request" });
    } else stream.resume();
  });
  stream.on("close", () => request.resume().close(constants.NGHTTP2_CANCEL));
}
