// A colleague may force-push a branch that a task continues. The task's checkout still has what they removed, and an
// ordinary push would put that back.

import type { TaskRepository } from "../../../work/tasks/repositories.ts";
import type { Mirror } from "../core/mirror.ts";
import { SEEN, upstreamRef } from "../core/refs.ts";
import type { BranchRow } from "../core/tables.ts";
import type { Held } from "./held.ts";

type Ref = [name: string, id: string];

const folderOf = ({ taskId }: BranchRow) => `${SEEN}${taskId}/`;

/** The refs to keep for a continued branch: its head upstream, and each earlier one that this does not contain. */
export async function seenHeads(mirror: Mirror, now: Map<string, string>, held: Held): Promise<Ref[]> {
  const { branch, stage, continuedFrom } = held;
  if (!continuedFrom || (stage === "done" && !branch.state)) return [];
  const folder = folderOf(branch);
  const upstream = now.get(upstreamRef(branch.name));
  const seen = [...now].filter(([name]) => name.startsWith(folder));
  if (!upstream || now.has(folder + upstream)) return seen;
  const kept: Ref[] = [[folder + upstream, upstream]];
  for (const [name, id] of seen) if (!(await mirror.contains(upstream, id))) kept.push([name, id]);
  return kept;
}

/** What to tell the agent if this commit holds any that were removed upstream, or null. */
export async function rebaseAdvice(
  mirror: Mirror,
  branch: BranchRow,
  { commit, upstream }: { commit: string; upstream: string | null },
  { continuedFrom, baseBranch }: TaskRepository,
): Promise<string | null> {
  if (!continuedFrom || !upstream) return null;
  async function notUpstream(tips: string): Promise<string[]> {
    const range = [tips, `^${upstream}`, `^${upstreamRef(baseBranch)}`, "--"];
    return (await mirror.run(["rev-list", "--ignore-missing", "--topo-order", ...range])).split("\n").filter(Boolean);
  }
  const removed = new Set(await notUpstream(`--glob=${folderOf(branch)}*`));
  const newest = removed.size > 0 && (await notUpstream(commit)).find((id) => removed.has(id));
  if (!newest) return null;
  const why = `Someone has force-pushed ${branch.name}, and this push would bring back commits that they removed.`;
  return `${why} Leave those out with \`git fetch origin && git rebase --onto ${upstream} ${newest}\`, then push with --force.`;
}
