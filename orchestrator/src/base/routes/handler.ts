import type { Readable } from "node:stream";
import type { Actor, ParamsOf, ResponseOf, Route, Socket } from "@deskhand/protocol";
import type { FastifyReply, FastifyRequest } from "fastify";
import type { WebSocket } from "ws";
import type * as z from "zod";

/** Who sent a request or opened a socket. */
export interface Caller {
  actor: Actor;
  /** Aborts when a named token or a link is revoked, or expires. */
  ended?: AbortSignal;
}

export interface Request<R extends Route> extends Caller {
  params: ParamsOf<R>;
  query: R extends { query: z.ZodType } ? z.output<R["query"]> : undefined;
  body: R extends { body: z.ZodType } ? z.output<R["body"]> : undefined;
  /** Aborts when the caller goes away. */
  signal: AbortSignal;
  request: FastifyRequest;
  reply: FastifyReply;
}

type Result<R extends Route> = R["response"] extends string ? Readable | Buffer | string : ResponseOf<R>;

export interface Handler {
  route: Route;
  run(request: Request<Route>): Promise<unknown>;
}

/** Joins a route of the protocol to its work. The server has checked access and parsed the input by then. */
export function handle<R extends Route>(route: R, run: (request: Request<R>) => Promise<Result<R>>): Handler {
  return { route, run: run as unknown as Handler["run"] };
}

/** The answer of a route that has nothing to tell. */
export const done = (): { ok: true } => ({ ok: true });

export interface SocketHandler {
  socket: Socket;
  run(peer: WebSocket, params: Record<string, string>, query: URLSearchParams, caller: Caller): Promise<void>;
}

/** A `UserError` from `run` closes the socket with its message. */
export function handleSocket<S extends Socket>(
  socket: S,
  run: (peer: WebSocket, params: ParamsOf<S>, query: URLSearchParams, caller: Caller) => Promise<void>,
): SocketHandler {
  return { socket, run: run as SocketHandler["run"] };
}
