import * as z from "zod";
import { Reference } from "./bounds.ts";
import { Person } from "./roles.ts";
import { Done, may, route, Timestamp } from "./route.ts";
import { Task } from "./tasks.ts";

const DAY_SECONDS = 24 * 3600;

export const TokenScope = z.enum(["full", "metrics"]);
export type TokenScope = z.infer<typeof TokenScope>;

export const Token = z.object({
  id: z.string(),
  name: z.string(),
  scope: TokenScope,
  person: Person,
  projectId: z.string().nullable().describe("The one project that it reaches"),
  readOnly: z.boolean(),
  createdAt: Timestamp,
  expiresAt: Timestamp.nullable(),
  usedAt: Timestamp.nullable().describe("To within a minute"),
});
export type Token = z.infer<typeof Token>;

export const NewToken = z.object({
  name: z
    .string()
    .trim()
    .min(1, "A token needs a name")
    .max(60)
    .regex(/^\P{C}*$/u, "A name cannot hold control characters"),
  scope: TokenScope.default("full"),
  user: Reference.optional().describe("Whose it is, by id or name; by default the caller's. For administrators"),
  project: Reference.optional().describe("The one project that it may reach, by id or name"),
  readOnly: z.boolean().default(false).describe("It may change nothing"),
  seconds: z
    .int()
    .min(1)
    .max(3650 * DAY_SECONDS, "A token that expires lasts at most ten years")
    .optional()
    .describe("How long it lasts; by default, until it is revoked"),
});
export type NewToken = z.infer<typeof NewToken>;

export const tokenApi = {
  list: route({
    method: "GET",
    path: "/tokens",
    summary: "List one's API tokens. An administrator gets everyone's",
    access: may("credentials", "self"),
    response: z.array(Token),
  }),
  create: route({
    method: "POST",
    path: "/tokens",
    summary: "Make a named API token. Its secret is shown only this once",
    access: may("credentials", "self"),
    body: NewToken,
    response: Token.extend({ secret: z.string() }),
  }),
  revoke: route({
    method: "DELETE",
    path: "/tokens/:token",
    summary: "Revoke a token, with the view-only links that it made, and close its connections",
    access: may("credentials", "self"),
    response: Done,
  }),
};

export const Share = z.object({
  id: z.string(),
  taskId: z.string(),
  taskTitle: z.string(),
  createdBy: z.string(),
  createdAt: Timestamp,
  expiresAt: Timestamp,
  usedAt: Timestamp.nullable().describe("To within a minute"),
});
export type Share = z.infer<typeof Share>;

export const shareApi = {
  list: route({
    method: "GET",
    path: "/shares",
    summary: "List the view-only links that have not expired",
    access: may("read", "self"),
    query: z.object({ task: z.string().max(100).optional() }),
    response: z.array(Share),
  }),
  create: route({
    method: "POST",
    path: "/tasks/:task/shares",
    summary: "Make a view-only link to a task's desktop and thread. It is shown only this once",
    access: may("maintain", "task"),
    body: z.object({
      seconds: z
        .int()
        .min(1)
        .max(30 * DAY_SECONDS, "A link lasts at most 30 days")
        .default(DAY_SECONDS),
    }),
    response: Share.extend({ url: z.string() }),
  }),
  revoke: route({
    method: "DELETE",
    path: "/shares/:share",
    summary: "Revoke a view-only link, and close its connections",
    access: may("maintain", "share"),
    response: Done,
  }),
  open: route({
    method: "POST",
    path: "/view",
    summary: "Exchange the code of a view-only link for a cookie that opens its task",
    access: "public",
    body: z.object({ code: z.string().max(200) }),
    response: z.object({ taskId: z.string(), expiresAt: Timestamp }),
  }),
  task: route({
    method: "GET",
    path: "/tasks/:task/view",
    summary: "Show a task as a view-only link sees it",
    access: may("watch", "task"),
    response: Task,
  }),
};
