import * as z from "zod";
import { may, route } from "./route.ts";
import { Entry, PermissionDecision } from "./threads.ts";

export const permissionApi = {
  open: route({
    method: "GET",
    path: "/tasks/:task/permission",
    summary: "Show the request for permission that the agent is waiting on, if there is one",
    access: may("read", "task"),
    response: z.object({ request: Entry.nullable() }),
  }),
  decide: route({
    method: "POST",
    path: "/tasks/:task/permission",
    summary: "Allow or deny a command that the agent has asked to run",
    access: may("work", "task"),
    body: z.object({
      seq: z.int().min(0).max(2_000_000_000).describe("The request's place in the thread"),
      decision: PermissionDecision,
    }),
    response: Entry,
  }),
};

const decided = { allow: "allowed", allow_turn: "allowed, with the rest of the turn", deny: "denied" };

export function permissionState({ decision, open }: Extract<Entry, { kind: "permission" }>): string {
  if (decision) return decided[decision];
  return open ? "waiting" : "not answered";
}
