import { shellWord } from "@deskhand/protocol/link";
import type { TaskRow } from "../../../work/tasks/tables.ts";
import type { Mirror } from "../core/mirror.ts";
import { SPECS_BRANCH, SPECS_REF, servedRef } from "../core/refs.ts";
import type { RunOptions } from "../core/run.ts";

export interface Command {
  ref: string;
  /** Where the pusher saw the ref. */
  from: string;
  /** All zeros deletes. */
  commit: string;
}

/** Git's own words for a race, which make it print its usual advice. */
export const FETCH_FIRST = "fetch first";

/** Why a task may not write this ref at all, or null. */
export function refusalOf(
  { ref, commit }: Command,
  task: Pick<TaskRow, "branch" | "planFolder">,
  isPrimary: boolean,
): string | null {
  if (/^0+$/.test(commit)) return "A task may not delete branches or tags.";
  if (ref === SPECS_REF) {
    return isPrimary && task.planFolder ? null : `This task has no plan folder on this repository's ${SPECS_BRANCH}.`;
  }
  if (!task.branch) return "This task has no working branch, so it may not push.";
  if (ref === servedRef(task.branch)) return null;
  if (ref.startsWith("refs/tags/")) return "A task may not push tags.";
  return `A task may push only its own branch. Use \`git push origin HEAD:${shellWord(task.branch)}\`.`;
}

/** Why `helix-specs` may not move to this commit, or null. */
export async function planRefusalOf(
  mirror: Mirror,
  { from, commit }: Command,
  planFolder: string,
  quarantine: RunOptions,
): Promise<string | null> {
  const head = await mirror.resolve(SPECS_REF);
  if (head && !(await mirror.contains(commit, head, quarantine))) {
    // Git sends a push that drops the head it has seen only when it is forced.
    return from === head ? `A task may not rewrite the history of ${SPECS_BRANCH}. Pull, then push.` : FETCH_FIRST;
  }
  const added = await mirror.run(["rev-list", commit, ...(head ? [`^${head}`] : [])], quarantine);
  const names = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none"];
  // Each commit, so that nothing hides in the history; and the whole, since a merge can undo a change silently.
  const touched = await Promise.all([
    mirror.run([...names, "--stdin", "--root", "-c", "--no-commit-id"], { ...quarantine, input: added }),
    head ? mirror.run([...names, head, commit], quarantine) : "",
  ]);
  const outside = touched
    .flatMap((list) => list.split("\0"))
    .find((path) => path && !path.startsWith(`${planFolder}/`));
  if (outside === undefined) return null;
  return `On ${SPECS_BRANCH} a task may change only ${planFolder}/, and this push changes ${JSON.stringify(outside.slice(0, 300))}.`;
}
