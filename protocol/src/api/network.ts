import * as z from "zod";
import { Person } from "./roles.ts";
import { may, route, Timestamp } from "./route.ts";

/** What becomes of a request to a host that nothing allows: it waits for a person, is refused, or passes. */
export const NetworkMode = z.enum(["ask", "allowlist", "open"]);
export type NetworkMode = z.infer<typeof NetworkMode>;

/** Allow for this task, allow for the project, or deny for this task. */
export const WebDecision = z.enum(["task", "project", "deny"]);
export type WebDecision = z.infer<typeof WebDecision>;

/** A host on a card in the thread, with its answer once it has one. */
export const AskedHost = z.object({
  host: z.string(),
  decision: WebDecision.nullable(),
  by: Person.optional().describe("Who decided"),
});
export type AskedHost = z.infer<typeof AskedHost>;

export const PendingHost = z.object({
  host: z.string().describe("With its port, unless that is 80 or 443"),
  card: z.int().describe("The place in the thread of the card that asks for it"),
  held: z.boolean().describe("False once every program that asked has given up"),
});
export type PendingHost = z.infer<typeof PendingHost>;

/** What a request to a host meets now. The first four let it pass. */
export const Standing = z.enum(["task", "project", "registry", "open", "pending", "ask", "denied", "refused"]);
export type Standing = z.infer<typeof Standing>;

export const WebHost = z.object({
  host: z.string(),
  standing: Standing,
  rule: z.string().nullable().describe("The approval or denial that covers it, which can be revoked"),
  connections: z.number(),
  sentBytes: z.number(),
  receivedBytes: z.number(),
  refusals: z.number(),
  lastRefusal: z.string().nullable(),
  lastAt: Timestamp,
});
export type WebHost = z.infer<typeof WebHost>;

export const RegistryPreset = z.array(
  z.object({ kind: z.enum(["package", "container"]), name: z.string(), hosts: z.array(z.string()) }),
);
export type RegistryPreset = z.infer<typeof RegistryPreset>;

const Host = z.string().min(1).max(260).describe("`host`, `host:port` or `*.domain`");
const Hosts = z.object({ hosts: z.array(z.string()) });

export function describeHosts(hosts: string[]): string {
  const named = hosts.length > 4 ? [...hosts.slice(0, 3), `${hosts.length - 3} more hosts`] : hosts;
  return named.length < 2 ? named.join("") : `${named.slice(0, -1).join(", ")} and ${named.at(-1)}`;
}

export const networkApi = {
  list: route({
    method: "GET",
    path: "/tasks/:task/network",
    summary: "List the hosts that a task has asked for, and the decisions on them",
    access: may("read", "task"),
    response: z.array(WebHost),
  }),
  pending: route({
    method: "GET",
    path: "/tasks/:task/network/pending",
    summary: "List the hosts that wait for a decision",
    access: may("read", "task"),
    response: z.array(PendingHost),
  }),
  decide: route({
    method: "POST",
    path: "/tasks/:task/network/decisions",
    summary: "Allow or deny hosts, whether or not they have been asked for. Held requests go on, or are refused",
    access: may("work", "task"),
    body: z.object({ hosts: z.array(Host).min(1).max(100), decision: WebDecision }),
    response: Hosts,
  }),
  revoke: route({
    method: "POST",
    path: "/tasks/:task/network/revocations",
    summary: "Take back the task's or the project's decision on a host, and cut the connections that it allowed",
    access: may("work", "task"),
    body: z.object({ host: Host }),
    response: z.object({ host: z.string(), was: WebDecision }),
  }),
  preset: route({
    method: "GET",
    path: "/network/preset",
    summary: "List the package and container registries that a project may allow as one",
    access: may("read", "installation"),
    response: RegistryPreset,
  }),
};
