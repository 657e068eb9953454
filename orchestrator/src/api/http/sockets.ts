import { type IncomingMessage, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { API_PREFIX, may, SOCKET_REFUSED } from "@deskhand/protocol";
import { type WebSocket, WebSocketServer } from "ws";
import { notFound, UserError } from "../../base/errors.ts";
import type { Log } from "../../base/log.ts";
import type { SocketHandler } from "../../base/routes/handler.ts";
import type { Guard } from "../access/guard.ts";
import type { Metrics } from "../metrics/metrics.ts";
import { assertRule } from "./gate.ts";

/** Well under the minute after which many proxies close a quiet connection. */
const PING_MS = 20_000;
const MAX_MISSED_PINGS = 3;
const MAX_REASON_BYTES = 123;
const GOING_AWAY = 1001;
/** A page of a view-only link opens two sockets. */
const MAX_PER_LINK = 50;

export interface Sockets {
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
  close(): void;
}

interface Dependencies {
  guard: Guard;
  log: Log;
  metrics: Pick<Metrics, "opened">;
}

/** A handler is given its socket paused, so that no early message is lost, and resumes it once it listens. */
export function createSockets(handlers: SocketHandler[], { guard, log, metrics }: Dependencies): Sockets {
  for (const { socket } of handlers) assertRule(guard, socket.access, `The socket ${socket.path}`);
  const server = new WebSocketServer({ noServer: true, maxPayload: 4 * 1024 * 1024 });
  // A viewer sends only settings and requests for pixels.
  const viewerServer = new WebSocketServer({ noServer: true, maxPayload: 64 * 1024, autoPong: false });
  const viewers = new WeakMap<WebSocket, string>();
  const patterns = handlers.map((handler) => ({
    handler,
    pattern: new RegExp(`^${API_PREFIX}${handler.socket.path.replace(/:(\w+)/g, "(?<$1>[\\w-]+)")}$`),
  }));

  function refuse(peer: WebSocket, error: unknown, taskId: string | undefined): void {
    if (!(error instanceof UserError)) log.warn({ err: error, taskId }, "A socket failed");
    const letters = [...(error instanceof UserError ? error.message : "Deskhand could not answer.")].slice(
      0,
      MAX_REASON_BYTES,
    );
    while (Buffer.byteLength(letters.join("")) > MAX_REASON_BYTES) letters.pop();
    peer.resume();
    peer.close(SOCKET_REFUSED, letters.join(""));
  }

  async function accept(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    const url = new URL(request.url ?? "/", "http://deskhand");
    const found = patterns.find(({ pattern }) => pattern.test(url.pathname));
    const params = { ...found?.pattern.exec(url.pathname)?.groups };
    const caller = await guard.check(request, found?.handler.socket.access ?? may("read", "self"), params);
    const { actor, ended } = caller;
    if (!found) throw notFound("socket", url.pathname);
    const isViewer = actor.kind === "viewer";
    if (
      isViewer &&
      [...viewerServer.clients].filter((peer) => viewers.get(peer) === actor.name).length >= MAX_PER_LINK
    ) {
      throw new UserError("too_many_viewers", "Too many people are watching by this link.", { status: 429 });
    }
    (isViewer ? viewerServer : server).handleUpgrade(request, socket, head, (peer) => {
      if (isViewer) {
        viewers.set(peer, actor.name);
        // Answers to one that pings and never reads would pile up without bound.
        peer.on("ping", (data) => peer.bufferedAmount === 0 && peer.pong(data));
      }
      peer.on("error", () => peer.terminate()).pause();
      peer.on("close", metrics.opened(found.handler.socket.path.replace(/^(\/tasks\/:task)?\//, "")));
      keepAlive(peer);
      const cut = () => hangUp(peer, SOCKET_REFUSED, String(ended?.reason));
      ended?.addEventListener("abort", cut);
      peer.on("close", () => ended?.removeEventListener("abort", cut));
      found.handler.run(peer, params, url.searchParams, caller).catch((error) => refuse(peer, error, params.task));
    });
  }

  return {
    upgrade(request, socket, head) {
      socket.on("error", () => socket.destroy());
      accept(request, socket, head).catch((error) => {
        const status = error instanceof UserError ? error.status : 400;
        // No timeout covers it any more, and the caller need never close its half.
        socket.once("finish", () => socket.destroy());
        socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n`);
      });
    },
    close() {
      for (const peer of [...server.clients, ...viewerServer.clients])
        hangUp(peer, GOING_AWAY, "Deskhand is stopping.");
    },
  };
}

/** Says why, but does not wait for an answer: until it gave one, a peer could go on sending. */
function hangUp(peer: WebSocket, code: number, reason: string): void {
  peer.close(code, reason);
  peer.terminate();
}

function keepAlive(peer: WebSocket): void {
  let missed = 0;
  const timer = setInterval(() => {
    // A paused socket's answers are not read.
    missed = peer.isPaused ? 0 : missed + 1;
    if (missed > MAX_MISSED_PINGS) peer.terminate();
    else peer.ping();
  }, PING_MS);
  peer.on("pong", () => {
    missed = 0;
  });
  peer.on("close", () => clearInterval(timer));
}
