import {
  type ClientRequest,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  type ServerResponse,
  request as send,
} from "node:http";
import type { Duplex } from "node:stream";
import { previewBounds } from "@deskhand/protocol";
import { UserError } from "../../base/errors.ts";
import type { Line } from "./line.ts";
import { notListening } from "./ports.ts";

/** One request's way to the app, and how the answer's headers are changed on the way back. */
export interface Passage {
  line: Line;
  port: number;
  headers: OutgoingHttpHeaders;
  answer(from: IncomingMessage): OutgoingHttpHeaders;
}

/** A dev server compiles a page at its first request. */
const SILENCE_MS = 5 * 60_000;

function tooLarge(): UserError {
  const message = `A preview takes at most ${previewBounds.bodyBytes / 2 ** 30} GB in one request. Send less at a time.`;
  return new UserError("too_large", message, { status: 413 });
}

/** The app's answer, up to its headers. `body` is the request that is still being read, if any. */
function answerTo(asked: ClientRequest, port: number, body?: IncomingMessage): Promise<IncomingMessage> {
  const silent = () =>
    asked.destroy(new UserError("no_answer", "The app did not answer in five minutes.", { status: 504 }));
  const timer = setTimeout(silent, SILENCE_MS);
  let bytes = 0;
  body?.on("data", (chunk: Buffer) => {
    timer.refresh();
    bytes += chunk.length;
    if (bytes > previewBounds.bodyBytes) asked.destroy(tooLarge());
  });
  return new Promise<IncomingMessage>((resolve, reject) => {
    const fail = (error?: unknown) => reject(error instanceof UserError ? error : notListening(port));
    asked.on("error", fail).on("close", fail);
    asked.on("response", (answer) => {
      asked.off("close", fail);
      resolve(answer);
    });
    if (asked.hasHeader("upgrade")) {
      asked.on("upgrade", (answer, stream, head) => {
        stream.unshift(head);
        resolve(answer);
      });
    }
    if (body) body.pipe(asked);
    else asked.end();
  }).finally(() => clearTimeout(timer));
}

/** Resolves once the answer has begun. Its body then follows at the browser's pace. */
export async function relay(request: IncomingMessage, response: ServerResponse, passage: Passage): Promise<void> {
  const { line, port, headers } = passage;
  const { method, url: path } = request;
  const length = Number(request.headers["content-length"] ?? 0);
  if (length > previewBounds.bodyBytes) throw tooLarge();
  const hasBody = length > 0 || "transfer-encoding" in request.headers;
  // An app may close an idle connection just as it is used, so only what can be sent again goes by the pool.
  const isPooled = !hasBody && (method === "GET" || method === "HEAD");

  function ask(way: object): ClientRequest {
    const asked = send({ method, path, headers, port, ...way });
    response.once("close", () => response.writableFinished || asked.destroy());
    return asked;
  }
  function askAlone(): Promise<IncomingMessage> {
    const stream = line.dial(port);
    response.once("close", () => stream.destroy());
    return answerTo(ask({ createConnection: () => stream }), port, hasBody ? request : undefined);
  }

  const pooled = isPooled ? ask({ agent: line.pool }) : undefined;
  const answer = await (pooled
    ? answerTo(pooled, port).catch((error: UserError) =>
        pooled.reusedSocket && !response.destroyed && error.code === "not_listening"
          ? askAlone()
          : Promise.reject(error),
      )
    : askAlone());
  answer.on("error", () => response.destroy());
  const { statusCode = 0 } = answer;
  if (statusCode < 200) {
    answer.destroy();
    throw notListening(port);
  }
  response.writeHead(statusCode, passage.answer(answer));
  // A stream of events may say nothing for a long time after its headers.
  if (answer.headers["content-type"]?.startsWith("text/event-stream")) response.flushHeaders();
  answer.pipe(response);
}

/** Joins a browser's WebSocket to the app's. Their frames are passed on unread. */
export async function relaySocket(request: IncomingMessage, socket: Duplex, passage: Passage): Promise<void> {
  const { line, port } = passage;
  const stream = line.dial(port);
  socket.once("close", () => stream.destroy());
  const headers = { ...passage.headers, connection: "Upgrade", upgrade: "websocket" };
  const answer = await answerTo(send({ path: request.url, headers, createConnection: () => stream }), port);
  if (answer.statusCode !== 101) {
    const status = Math.max(answer.statusCode ?? 0, 400);
    throw new UserError("refused", "The app refused the socket.", { status });
  }
  const lines = Object.entries({ ...passage.answer(answer), connection: "Upgrade", upgrade: "websocket" }).flatMap(
    ([name, values]) => [values].flat().map((value) => `${name}: ${value}\r\n`),
  );
  socket.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join("")}\r\n`, "latin1");
  // A WebSocket has no use for half a connection, and an app need never close its own.
  socket.once("end", () => socket.end()).once("finish", () => socket.destroy());
  stream.once("close", () => socket.end());
  socket.pipe(stream).pipe(socket);
}
