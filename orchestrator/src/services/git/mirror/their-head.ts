import type { Mirror } from "../core/mirror.ts";
import type { BranchRow } from "../core/tables.ts";

/** The newest commit on the working branch upstream that the task did not put there. Its pushes must contain it. */
export async function theirHead(mirror: Mirror, branch: BranchRow, upstream: string | null): Promise<string | null> {
  if (!upstream) return null;
  if (!branch.sent.includes(upstream)) return upstream;
  return branch.theirs && (await mirror.contains(upstream, branch.theirs)) ? branch.theirs : null;
}

export function takeInAdvice(branch: string): string {
  return (
    `Someone else has pushed to ${branch}, and their commits are never overwritten. ` +
    `Take them in with \`git pull --no-rebase origin ${branch}\`, then push again.`
  );
}
