import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { UserError } from "./errors.ts";

/** Who is asking. It comes from the link, never from the request. */
export interface Caller {
  taskId: string;
  projectId: string;
  /** The link's epoch. Pass the caller to `lockFor` or `assertCurrent` in the transaction of every write. */
  epoch: number;
}

/** A sandbox that belongs to no task: a builder, a spare, or one for checks. */
export interface ProjectCaller {
  sandboxId: string;
  projectId: string;
  /** Whether the gateway puts the project's secrets in the place of their placeholders. */
  usesSecrets?: boolean;
  /** The task whose decisions on hosts hold for it too. */
  hostsOf?: string | undefined;
}

/** Tells one sandbox's requests from another's. */
export const idOf = (caller: Caller | ProjectCaller): string => ("taskId" in caller ? caller.taskId : caller.sandboxId);

/** One of a sandbox's outward services, as plain HTTP/1.1. A `UserError` becomes its status and message. */
export interface OutwardHandler<Who = Caller> {
  request(caller: Who, request: IncomingMessage, response: ServerResponse): Promise<void>;
  connect?(caller: Who, request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void>;
}

/** A page in the sandbox's browser can reach these ports too, and a POST of its always says where it is from. */
export function refusePages({ method, headers }: IncomingMessage): void {
  if (method === "POST" && headers.origin === undefined) return;
  throw new UserError("wrong_origin", "Pages may not use this.", { status: 403 });
}
