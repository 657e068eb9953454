import * as z from "zod";
import { Person } from "./roles.ts";
import { may, route, Timestamp } from "./route.ts";

export const Actor = z.object({
  kind: z
    .enum(["browser", "owner_token", "token", "viewer", "stranger", "deskhand"])
    .describe(
      "A person's cookie, the data folder's token, a named token, a view-only link, nobody known, or the server",
    ),
  name: z.string().describe("For a named token, its name"),
  person: Person.optional().describe("Whose browser or token it was, by the name that they had then"),
  address: z.string().nullable().describe("Where the request came from"),
});
export type Actor = z.infer<typeof Actor>;

export function describeActor({ kind, name, person }: Actor): string {
  // Until the first administrator has a name of their own, a token with no name beside it is theirs.
  if (kind === "token" && person && person.name !== "Owner") return `${person.name} (token ${name})`;
  const how = { browser: "browser", owner_token: "server's token", token: "token", viewer: "view-only link" };
  return kind === "stranger" || kind === "deskhand" ? name : `${name} (${how[kind]})`;
}

export const AuditEntry = z.object({
  id: z.int(),
  createdAt: Timestamp,
  actor: Actor,
  action: z.string().describe("A subject and a verb, such as plan.approve"),
  text: z.string(),
  taskId: z.string().nullable(),
  projectId: z.string().nullable(),
  where: z.string().nullable().describe("The project and task, by the names that they had then"),
});
export type AuditEntry = z.infer<typeof AuditEntry>;

const Filter = z.string().min(1).max(200).optional();

export const auditApi = {
  list: route({
    method: "GET",
    path: "/audit",
    summary: "A page of the audit log, newest first",
    access: may("read", "self"),
    query: z.object({
      action: Filter.describe("An action, or its subject alone"),
      actor: Filter.describe("A person's or a token's name"),
      task: Filter,
      project: Filter,
      search: Filter.describe("Text in the actor's name, the action, the entry or its place"),
      before: z.coerce
        .number<number>()
        .int()
        .min(0)
        .optional()
        .describe("The id of the last entry of the previous page"),
      limit: z.coerce.number<number>().int().min(1).max(500).default(100),
    }),
    response: z.object({ entries: z.array(AuditEntry), more: z.boolean() }),
  }),
};
