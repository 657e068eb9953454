import * as z from "zod";
import { Person } from "./roles.ts";
import { type Access, may } from "./route.ts";
import { Task } from "./tasks.ts";
import { Entry } from "./threads.ts";

export interface Socket {
  path: string;
  access: Access;
}

/** WebSockets under `/api/v1`. One that cannot serve closes with `SOCKET_REFUSED` and a readable reason. */
export const sockets = {
  /** `ServerEvent`s as JSON text, and `ClientEvent`s back. */
  events: { path: "/events", access: may("read", "self") },
  /** As `events`, but only the entries of one task, and the task as a view-only link sees it. */
  view: { path: "/tasks/:task/view", access: may("watch", "task") },
  /** The desktop, as RFB with no password in binary messages. Text messages are `ViewerSettings`. */
  screen: { path: "/tasks/:task/screen", access: may("watch", "task") },
  /** Control of the desktop, for as long as it is open: a `ControlGrant`, and `ControlRequest`s back. `?takeOver` */
  control: { path: "/tasks/:task/control", access: may("work", "task") },
  /** The Terminal tab's shell: its recent output and then the new, and `TerminalRequest` lines back, `size` first. */
  terminal: { path: "/tasks/:task/terminal", access: may("work", "task") },
  /** A command in the sandbox, as the frames of `link/frames.ts`. */
  exec: { path: "/tasks/:task/exec", access: may("work", "task") },
  /** One TCP connection to a port of the sandbox, as binary messages. An empty message ends the caller's half. */
  port: { path: "/tasks/:task/ports/:port", access: may("work", "task") },
  /** Changes to a sandbox's files: `WatchRequest`s as JSON text, and `WatchEvent`s back. */
  sessionFiles: { path: "/tasks/:task/session-files/watch", access: may("work", "task") },
} as const satisfies Record<string, Socket>;

export const SOCKET_REFUSED = 4000;

/**
 * What to load again. `id` is a project's for `startup` (which covers the setup script too), `environment`, `projects`,
 * `secrets`, `integrations` and `usage`, and a task's for `plan`, `changes`, `opinions`, `comments`, `network`,
 * `recording` and `thread`.
 * For `people` it is the person whose name or roles have changed.
 * For `files` it is the project's, also when the files are a task's, and null for the installation's.
 */
export const Topic = z.enum([
  "access",
  "agents",
  "audit",
  "automations",
  "people",
  "projects",
  "providers",
  "prices",
  "usage",
  "secrets",
  "integrations",
  "forges",
  "skills",
  "installation",
  "startup",
  "environment",
  "plan",
  "changes",
  "opinions",
  "comments",
  "files",
  "network",
  "notifications",
  "webhooks",
  "recording",
  "thread",
]);
export type Topic = z.infer<typeof Topic>;

export const ServerEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("task"), task: Task }),
  z.object({ type: z.literal("task_deleted"), taskId: z.string() }),
  z.object({ type: z.literal("entry"), taskId: z.string(), entry: Entry }),
  /** Text for the end of an entry whose revision is one lower. A client that has an older one loads the thread again. */
  z.object({ type: z.literal("delta"), taskId: z.string(), seq: z.int(), revision: z.int(), text: z.string() }),
  z.object({ type: z.literal("changed"), topic: Topic, id: z.string().nullable() }),
  /** Who follows a task that this client follows. It is sent only while there are two people, and when one is left. */
  z.object({ type: z.literal("watching"), taskId: z.string(), people: z.array(Person) }),
  /** Answers `follow`. A thread loaded after this misses nothing. */
  z.object({ type: z.literal("following"), taskIds: z.array(z.string()) }),
]);
export type ServerEvent = z.infer<typeof ServerEvent>;

/** The entry with this delta, which it may have had already. Null if it lacks an earlier one. */
export function applyDelta(entry: Entry, { revision, text }: Extract<ServerEvent, { type: "delta" }>): Entry | null {
  if (revision <= entry.revision) return entry;
  return revision === entry.revision + 1 ? { ...entry, revision, text: entry.text + text } : null;
}

/** Entries are sent only for the tasks that the page last named. */
export const ClientEvent = z.object({
  type: z.literal("follow"),
  taskIds: z.array(z.string().max(100)).max(100),
  /** Streamed text then comes as `delta`s, and not as the whole entry each time. */
  deltas: z.boolean().optional(),
});
export type ClientEvent = z.infer<typeof ClientEvent>;
