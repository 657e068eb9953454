import { cut, describeResult, isPending, type Need, type Task } from "@deskhand/protocol";
import type { Api } from "./tool.ts";

const BY_A_PERSON = "No tool here can decide this, and a message does not. Ask a person to open the url.";

const nextByNeed: Partial<Record<Need["kind"], string>> = {
  question: "Answer the agent's question with send_message, or ask your user if the answer is theirs to give.",
  reply: "Read closingMessage, and answer with send_message if there is more to do.",
  plan_review:
    "Read the plan with get_summary. Ask for changes with send_message, or ask a person to approve it at the url.",
  code_review:
    "Read get_summary and get_diff. Ask for changes with send_message, or ask a person to merge it at the url.",
  checks: "Read get_summary. Ask for a fix with send_message, or leave it to a person at the url.",
  failure: "Try again with send_message, or ask a person to open the url.",
  silent: "Wait again, or redirect the agent with send_message.",
};

/** What a model should do about a task as it stands. */
function nextStep({ stage, needs, settled, checks, waiting }: Task): string {
  if (stage === "done" || stage === "cancelled") return "The task is over. Its summary, diff and outputs can be read.";
  if (settled && checks.some(isPending)) return "Its checks are running. Call wait_for_task.";
  if (needs) return nextByNeed[needs.kind] ?? BY_A_PERSON;
  if (!settled || waiting) return "The work is not finished. Call wait_for_task.";
  return "The agent has stopped. Read closingMessage, and fetch its files with list_outputs.";
}

/** A task in a few hundred tokens. What it does not have is left out. */
export function statusOf(task: Task, api: Api): object {
  const { id, number, title, stage, needs, checks, pullRequests } = task;
  const some = <T>(items: T[]) => (items.length > 0 ? items : undefined);
  return {
    ...{ id, number, title, stage },
    url: `${api.pagesUrl()}/tasks/${id}`,
    branch: task.branch ?? undefined,
    working: !task.settled,
    waiting: task.waiting ?? undefined,
    latestAction: (task.working && task.latestAction) || undefined,
    outcome: task.outcome ?? undefined,
    needs: needs ? { kind: needs.kind, text: cut(needs.text, 4000) } : undefined,
    closingMessage: task.summary ? cut(task.summary, 8000) : undefined,
    checks: some(checks.map((check) => `${check.name} ${describeResult(check)}`)),
    pullRequests: some(pullRequests.map(({ url, state }) => ({ url, state }))),
    next: nextStep(task),
  };
}
