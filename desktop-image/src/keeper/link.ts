import {
  type ClientHttp2Session,
  createServer,
  type Http2Session,
  type IncomingHttpHeaders,
  type ServerHttp2Stream,
} from "node:http2";
import { createServer as createSocketServer, type Server } from "node:net";
import {
  type Assignment,
  type Groundwork,
  handlerFor,
  LINK_VERSION,
  readAhead,
  type StreamHandlers,
  type StreamInput,
} from "@deskhand/protocol/link";
import { ignore, reasonOf } from "../shared/failures.ts";
import { accept, dial, readBody, reply, send, sessionOptions, widen } from "../shared/streams.ts";
import { poll } from "../shared/waiting.ts";
import type { Journal } from "./journal.ts";
import type { Outward } from "./outward.ts";
import { splice } from "./splice.ts";
import { forward } from "./worker.ts";

interface Dependencies {
  journal: Journal;
  outward: Outward;
  worker: Promise<ClientHttp2Session>;
  screenSocket: string;
  runScript(stream: ServerHttp2Stream): void;
  attempt(): number | null;
  onAssignment(given: Assignment | Groundwork): void;
}

/** Answers what must outlive the worker's troubles, and passes on everything else. */
export function createLinkServer({
  journal,
  outward,
  worker,
  screenSocket,
  runScript,
  attempt,
  onAssignment,
}: Dependencies): Server {
  const sessions = new Set<Http2Session>();

  function hello(stream: ServerHttp2Stream): void {
    for (const session of sessions) {
      if (session === stream.session) break;
      session.destroy();
    }
    reply(stream, 200, { version: LINK_VERSION, journalId: journal.id, attempt: attempt() });
  }

  async function assign(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): Promise<void> {
    const body = await readBody(stream);
    const session = await worker;
    // No wait may come between these two: `hello` must never claim an assignment that the worker was not sent.
    if (stream.closed) return;
    onAssignment(JSON.parse(body.toString()));
    forward(session, stream, headers, body);
  }

  async function replay(stream: ServerHttp2Stream, asked: StreamInput<"journal">): Promise<void> {
    const after = asked.id === journal.id ? asked.after || 0 : 0;
    if (!accept(stream)) return;
    const closed = new AbortController();
    stream.resume().on("close", () => closed.abort());
    journal.forget(after);
    for await (const lines of journal.follow(after, closed.signal)) await send(stream, lines);
  }

  async function screen(stream: ServerHttp2Stream): Promise<void> {
    const socket = await poll(() => dial(screenSocket), { everyMs: 20, forMs: 15_000 });
    if (!socket) reply(stream, 503, { message: "The desktop's display is not running" });
    else if (accept(stream)) splice(stream, socket);
    else socket.destroy();
  }

  async function port(stream: ServerHttp2Stream, { port }: StreamInput<"port">): Promise<void> {
    const at = (host: string) => dial({ host, port, allowHalfOpen: true, noDelay: true });
    const socket = await at("127.0.0.1").catch(() => at("::1"));
    if (accept(stream)) splice(stream, socket);
    else socket.destroy();
  }

  const handlers: StreamHandlers<"keeper", ServerHttp2Stream> = {
    journal: replay,
    screen,
    port,
    script: runScript,
    outward: outward.announceOn,
    connection: (stream, { id }) => outward.carry(id, stream),
  };

  async function route(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): Promise<void> {
    const url = new URL(headers[":path"] ?? "/", "http://desk");
    if (url.pathname === "/calls/hello") return hello(stream);
    if (url.pathname === "/calls/assign" || url.pathname === "/calls/ground") return assign(stream, headers);
    const serve = handlerFor(handlers, url);
    if (serve) await serve(stream);
    else forward(await worker, stream, headers);
  }

  const server = createServer(sessionOptions)
    .on("session", (session) => {
      widen(session);
      sessions.add(session);
      session.on("close", () => sessions.delete(session));
    })
    .on("stream", (stream: ServerHttp2Stream, headers) => {
      stream.on("error", ignore);
      route(stream, headers).catch((error) => reply(stream, 500, { message: reasonOf(error) }));
    });
  return createSocketServer((socket) => server.emit("connection", readAhead(socket)));
}
