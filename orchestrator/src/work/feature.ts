import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import type { Need, Task } from "@deskhand/protocol";
import type { Column, SQL } from "drizzle-orm";
import type { Job } from "../base/jobs/jobs.ts";
import type { Caller, OutwardHandler, ProjectCaller } from "../base/outward.ts";
import type { Handler, Locator, SocketHandler } from "../base/routes/handler.ts";
import type { Link } from "./sandboxes/link.ts";

/** What answers under one host name. */
export interface Host {
  request(request: IncomingMessage, response: ServerResponse): void;
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
}

/** What a part of the server adds to it. `app` gathers these, so that nothing below a feature has to know of it. */
export interface Feature {
  routes?: Handler[];
  sockets?: SocketHandler[];
  /** By the name of the parameter. */
  locators?: Record<string, Locator>;
  /** Takes every request with this `Host` header, if it is one of the part's own. The part then decides who may pass. */
  hostNamed?(name: string | undefined): Host | undefined;
  /** Services for sandboxes, by name. One takes the place of an earlier part's of that name. */
  outward?: Record<string, OutwardHandler>;
  /** Services for sandboxes that have no task. Nothing here may write on a task's behalf, or call a model. */
  outwardForProjects?: Record<string, OutwardHandler<ProjectCaller>>;
  /** Runs beside each link to a task's sandbox, which does not depend on it. */
  linked?(link: Link, caller: Caller, ended: AbortSignal): Promise<void>;
  jobs?: Job[];
  /** Fields of a task's view, as JSON that is read in the same statement as the task. */
  viewColumns?(taskId: Column): { [Field in keyof Task]?: SQL<Task[Field]> };
  /** Fields of a task's view that are kept in memory, or that follow from that and from `stored`. */
  viewFields?(taskId: string, stored: Omit<Task, "needs">): Partial<Task>;
  /** What a settled task that has not failed needs. Null is nothing, and undefined leaves it to the task's stage. */
  needs?(task: Omit<Task, "needs">): Need | null | undefined;
  /** A need that comes before every other, whatever the task is doing. */
  urgentNeed?(task: Omit<Task, "needs">): Need | undefined;
  /** Does at once what a job would soon do to a task's view, so that no wait ends on an old one. Never rejects. */
  catchUp?(taskId: string): Promise<void>;
  /** Removes what a deleted task had outside the database. */
  forget?(taskId: string): Promise<void>;
  /** Runs before any job or request, in the order of adding. */
  start?(): Promise<unknown>;
  close?(): unknown;
}
