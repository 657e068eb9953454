import { shellWord } from "@deskhand/protocol/link";
import type { TaskRepository } from "../../../work/tasks/repositories.ts";
import type { Mirror } from "../core/mirror.ts";
import type { BranchRow } from "../core/tables.ts";

type Pin = Pick<TaskRepository, "continuedFrom">;

/** The newest commit on the working branch upstream that the task did not put there. */
export async function theirHead(mirror: Mirror, branch: BranchRow, upstream: string | null): Promise<string | null> {
  if (!upstream) return null;
  if (!branch.sent.includes(upstream)) return upstream;
  return branch.theirs && (await mirror.contains(upstream, branch.theirs)) ? branch.theirs : null;
}

/** What the task's pushes must contain. Others build on a branch that it continues, so there its own commits stay too. */
export async function fixedHead(
  mirror: Mirror,
  branch: BranchRow,
  upstream: string | null,
  { continuedFrom }: Pin,
): Promise<string | null> {
  return continuedFrom === null ? theirHead(mirror, branch, upstream) : upstream;
}

export function takeInAdvice(branch: string, { continuedFrom }: Pin): string {
  const why =
    continuedFrom === null
      ? `Someone else has pushed to ${branch}, and their commits are never overwritten.`
      : `${branch} has commits that this push lacks, and a branch that a task continues is never rewritten.`;
  return `${why} Take them in with \`git pull --no-rebase origin ${shellWord(branch)}\`, then push again.`;
}
