import type { RepositoryRow } from "../../../work/projects/tables.ts";
import type { TaskRepository } from "../../../work/tasks/repositories.ts";
import type { Context } from "../context/context.ts";
import { servedRef, upstreamRef } from "../core/refs.ts";
import { type BranchRow, branches } from "../core/tables.ts";
import { uploadLargeFiles } from "../lfs/upload.ts";
import { fetchHeld } from "../mirror/fetcher.ts";
import { forkPoint } from "../mirror/history.ts";
import { rebaseAdvice } from "../mirror/removed.ts";
import { fixedHead, takeInAdvice, theirHead } from "../mirror/their-head.ts";
import { UpstreamError, withWayOut } from "../upstream/failures.ts";
import { isBranch } from "./rows.ts";

// Everything here needs `talking` held, and fails with an `UpstreamError`.

const MAX_RACES = 5;
const REMEMBERED_HEADS = 20;
const OTHER_NAME =
  "If it is the branch's name that is refused, change the branch pattern in Settings → Repositories and fork this task.";

/** With `replacing`, it may rewrite the branch, but only from exactly that head (null: no branch). */
export async function pushHeld(
  context: Context,
  repository: RepositoryRow,
  { commit, branch, replacing }: { commit: string; branch: string; replacing?: string | null },
): Promise<void> {
  const mirror = context.mirror(repository.id);
  await uploadLargeFiles(context, repository, commit);
  const lease = replacing === undefined ? [] : [`--force-with-lease=${servedRef(branch)}:${replacing ?? ""}`];
  await context.upstream.git(mirror.path, context.remoteOf(repository), {
    command: "push",
    flags: ["--porcelain", ...lease],
    rest: [`${commit}:${servedRef(branch)}`],
  });
  await mirror.setRefs([[upstreamRef(branch), commit]]);
}

/** Runs `attempt` again, after a fetch, each time that someone else got there first. */
export async function despiteRaces<T>(
  context: Context,
  repository: RepositoryRow,
  attempt: (fetched: boolean) => Promise<T>,
): Promise<T> {
  for (let races = 0; ; races++) {
    try {
      return await attempt(races > 0);
    } catch (error) {
      if (!(error instanceof UpstreamError && error.kind === "moved") || races === MAX_RACES) throw error;
      await fetchHeld(context, repository);
    }
  }
}

/** Gets a commit of a task's working branch upstream. */
export function deliverWork(
  context: Context,
  repository: TaskRepository,
  row: BranchRow,
  commit: string,
): Promise<void> {
  return despiteRaces(context, repository, (fetched) => pushWork(context, repository, row, commit, fetched));
}

async function pushWork(
  context: Context,
  repository: TaskRepository,
  row: BranchRow,
  commit: string,
  fetched: boolean,
): Promise<void> {
  const mirror = context.mirror(repository.id);
  const upstream = await mirror.resolve(upstreamRef(row.name));
  if (upstream === commit) return;
  if (!upstream && (await forkPoint(mirror, repository.baseBranch, commit)) === commit) return;
  if (!upstream && repository.continuedFrom !== null) {
    const gone = `${row.name} was deleted upstream, and a branch that a task continues is not made again.`;
    const remedy = "A person can restore it and retry the push, or fork this task to a branch of its own.";
    throw new UpstreamError(fetched ? "refused" : "moved", "branch_missing", `${gone} ${remedy}`);
  }

  const removed = await rebaseAdvice(mirror, row, { commit, upstream }, repository);
  if (removed) throw new UpstreamError(fetched ? "refused" : "moved", "branch_moved", removed);
  const fixed = await fixedHead(mirror, row, upstream, repository);
  if (fixed && !(await mirror.contains(commit, fixed))) {
    if (await mirror.contains(fixed, commit)) return;
    throw new UpstreamError(fetched ? "refused" : "moved", "branch_moved", takeInAdvice(row.name, repository));
  }
  const closed = repository.continuedFrom && (await context.whyNotContinued?.(row, repository));
  if (closed) throw new UpstreamError("refused", "branch_not_continuable", closed);
  // Written first, so that a push that lands just as the orchestrator dies is still known as the task's own.
  const older = row.sent.filter((id) => id !== commit && id !== upstream).slice(-REMEMBERED_HEADS);
  const sent = [...older, ...row.sent.filter((id) => id === upstream), commit];
  const theirs = await theirHead(mirror, row, upstream);
  await context.db.update(branches).set({ sent, theirs }).where(isBranch(row));
  // A continued branch only moves forward from that head. The lease keeps one that has just been deleted from coming back.
  const pushing = pushHeld(context, repository, { commit, branch: row.name, replacing: upstream });
  await (upstream ? pushing : pushing.catch(withWayOut(OTHER_NAME)));
}
