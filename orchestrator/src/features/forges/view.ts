import { type Need, type PullRequest, pullName, sumUpChecks, type Task } from "@deskhand/protocol";
import { type Column, type SQL, sql } from "drizzle-orm";

/** The pull requests of the task in this column, as the API shows them. */
export function pullRequestsOf(taskId: Column): SQL<PullRequest[]> {
  return sql`(select coalesce(json_agg(json_build_object(
      'repository', r.name, 'state', p.state, 'number', case when p.state <> 'opening' then p.number end, 'url', p.url,
      'checks', p.checks, 'review', p.review, 'conflict', p.conflict, 'rounds', p.rounds, 'held', p.held,
      'problem', p.problem, 'stuck', p.stuck) order by r.created_at), '[]')
    from pull_requests p join repositories r on r.id = p.repository_id
    where p.task_id = ${taskId} and r.removed_at is null)`;
}

/** What a person must do about a settled task's pull requests. While the forge's reviewers have them, nothing. */
export function pullNeedOf({
  pullRequests: pulls,
  stage,
  stackedOn,
}: Pick<Task, "pullRequests" | "stage" | "stackedOn">): Need | null | undefined {
  const need = (text: string): Need => ({ kind: "pull_request", text });
  for (const pull of pulls) {
    const trouble = (pull.stuck && pull.problem) || pull.held;
    if (trouble) return need(`${pullName(pull)}: ${trouble}`);
  }
  if (stage !== "code_review" || pulls.length === 0) return undefined;
  const closed = pulls.find(({ state }) => state === "closed");
  if (closed) return need(`${pullName(closed)} was closed without being merged.`);
  const open = pulls.filter(({ state }) => state !== "merged");
  if (open.length === 0) return need("Its pull requests are merged, but other commits of this task are in none.");
  for (const pull of open.filter(({ review }) => review === "approved")) {
    const [first, ...others] = pull.checks.filter(({ state }) => state === "pending" || state === "failed");
    if (!first?.stalled || !others.every(({ stalled }) => stalled)) continue;
    return need(`${pullName(pull)} is approved, but needs you on the forge. ${first.name}: ${first.summary}`);
  }
  // Merged now, it would go into the branch of the task below.
  if (stackedOn) return null;
  const isReady = ({ review, conflict, checks }: PullRequest) =>
    review === "approved" && !conflict && (sumUpChecks(checks)?.state ?? "passed") === "passed";
  return open.every(isReady) ? need(`Approved, and ready to merge: ${open.map(pullName).join(", ")}.`) : null;
}
