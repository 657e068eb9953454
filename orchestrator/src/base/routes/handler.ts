import type { Readable } from "node:stream";
import type { Actor, ParamsOf, ResponseOf, Route, Socket, Subject, Thing } from "@deskhand/protocol";
import type { FastifyReply, FastifyRequest } from "fastify";
import type { WebSocket } from "ws";
import type * as z from "zod";
import type { UserError } from "../errors.ts";

/** Who sent a request or opened a socket. */
export interface Caller {
  actor: Actor;
  /** Stays current, so a socket may keep it. A copy made by spreading does not. */
  subject: Subject;
  /** What the rule was about, for a handler that asks for a further permission. */
  thing: Thing;
  /** Set for a browser. */
  sessionId?: string;
  /** Aborts when the credential ends, or its person loses what the rule asked for. Its reason is a sentence. */
  ended?: AbortSignal;
}

/** Finds what a parameter of a path names, for the rules that are about that parameter. */
export interface Locator {
  /** The handler is given `key` in the parameter's place, so that a name cannot come to mean another thing meanwhile. */
  find(key: string, subject: Subject): Promise<{ thing: Thing; key?: string } | undefined>;
  /** The answer both for what does not exist and for what the caller may not see. */
  missing(key: string): UserError;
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
