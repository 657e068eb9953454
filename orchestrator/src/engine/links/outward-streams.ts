import { createServer, type Server, type ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { Announcement, lineBatches, type OutwardService } from "@deskhand/protocol/link";
import { UserError } from "../../base/errors.ts";
import type { Log } from "../../base/log.ts";
import type { Caller, OutwardHandler } from "../../base/outward.ts";
import type { Link } from "../../work/sandboxes/link.ts";

const MAX_CONNECTIONS = 512;

export type OutwardServers<Who = Caller> = (service: OutwardService, caller: Who, connection: Duplex) => void;

/** HTTP servers that listen on no port: each connection is a stream of a link. */
export function createOutwardServers<Who = Caller>(
  handlers: Partial<Record<OutwardService, OutwardHandler<Who>>>,
  log: Log,
): OutwardServers<Who> {
  const callers = new WeakMap<object, Who>();
  const servers = new Map<OutwardService, Server>();

  function serverFor(handler: OutwardHandler<Who>): Server {
    const server = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (request, response) => {
      const caller = callers.get(request.socket);
      if (caller) handler.request(caller, request, response).catch((error) => refuse(caller, response, error));
    });
    return server.on("connect", (request, socket, head) => {
      const caller = callers.get(socket);
      if (!caller || !handler.connect) return socket.destroy();
      handler.connect(caller, request, socket, head).catch(() => socket.destroy());
    });
  }

  function refuse(caller: Who, response: ServerResponse, error: unknown): void {
    if (response.headersSent || response.destroyed) return void response.destroy();
    if (!(error instanceof UserError)) log.warn({ caller, err: error }, "A sandbox's request failed");
    const [status, message] =
      error instanceof UserError ? [error.status, error.message] : [503, "Deskhand could not answer. Try again."];
    response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(`${message}\n`);
  }

  return (service, caller, connection) => {
    const handler = handlers[service];
    if (!handler) return void connection.destroy();
    const server = servers.get(service) ?? serverFor(handler);
    servers.set(service, server);
    callers.set(connection, caller);
    // An HTTP response batches its head, a string, with its body. On an HTTP/2 stream, Node 20 sends such a batch
    // with the string's first bytes overwritten by other memory, so each piece is written by itself.
    connection._writev = undefined;
    server.emit("connection", connection);
  };
}

/** Fetches each connection that the sandbox announces, until the link closes. */
export async function serveOutward<Who>(link: Link, caller: Who, servers: OutwardServers<Who>): Promise<void> {
  let open = 0;
  for await (const lines of lineBatches(link.stream("outward"), 1024)) {
    for (const line of lines) {
      const { id, service } = Announcement.parse(JSON.parse(line));
      const connection = link.stream("connection", { id });
      open += 1;
      connection.once("close", () => {
        open -= 1;
      });
      if (open > MAX_CONNECTIONS) connection.destroy(new Error("Too many connections"));
      else servers(service, caller, connection);
    }
  }
}
