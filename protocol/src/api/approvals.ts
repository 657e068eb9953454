import * as z from "zod";
import { mapOf, Reference } from "./bounds.ts";
import { Person } from "./roles.ts";
import { Commit, may, route, Timestamp } from "./route.ts";
import { listOf, shortId } from "./words.ts";

export const Approval = z.object({
  person: Person,
  commits: z.record(z.string(), Commit).describe("By repository"),
  at: Timestamp,
  state: z
    .enum(["current", "stale", "steered", "no_role"])
    .describe(
      "Only `current` counts. Otherwise the branch has moved, or the person has since steered or lost their role",
    ),
});
export type Approval = z.infer<typeof Approval>;

export const Approvals = z.object({
  required: z.boolean().describe("The project lets nothing merge without a current approval"),
  approvals: z.array(Approval),
  refusal: z.string().nullable().describe("Why the caller cannot approve this task. Null if they can"),
});
export type Approvals = z.infer<typeof Approvals>;

export function describeApproval({ person, commits, state }: Approval): string {
  const short = Object.values(commits).map(shortId);
  const but = {
    current: "",
    stale: ", but the branch has changed since",
    steered: ", but has steered the task since",
    no_role: ", but is no longer a member of the project",
  }[state];
  return `${person.name} approved ${listOf(short)}${but}.`;
}

export const APPROVAL_NEEDED = "This project needs the approval of a member who neither started nor steered the task.";

export const approvalApi = {
  list: route({
    method: "GET",
    path: "/tasks/:task/approvals",
    summary: "Show who has approved a task's changes, and whether that still counts",
    access: may("read", "task"),
    response: Approvals,
  }),
  approve: route({
    method: "POST",
    path: "/tasks/:task/approvals",
    summary: "Approve the changes of a task that you neither started nor steered",
    access: may("work", "task"),
    body: z.object({ heads: mapOf(Reference, Commit, 1000).describe("The commits that were reviewed, by repository") }),
    response: Approvals,
  }),
  withdraw: route({
    method: "DELETE",
    path: "/tasks/:task/approvals",
    summary: "Withdraw your approval of a task's changes",
    access: may("work", "task"),
    response: Approvals,
  }),
};
