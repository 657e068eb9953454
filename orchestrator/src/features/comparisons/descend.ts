import { AGENT_HOME } from "@deskhand/protocol/link";
import { and, eq, isNotNull } from "drizzle-orm";
import { storable } from "../../base/db/text.ts";
import { newId } from "../../base/ids.ts";
import { branches } from "../../services/git/core/tables.ts";
import type { StagedTask } from "../../work/aggregate/lock.ts";
import { descendFrom, placeInComparison } from "../../work/aggregate/task.ts";
import { aim } from "../../work/board/board.ts";
import { pinRepositories } from "../../work/board/pin.ts";
import { inheritRestacks } from "../../work/board/stack.ts";
import { pinnedRepositories } from "../../work/tasks/repositories.ts";
import { workOf } from "../../work/tasks/stages.ts";
import { addMessage, addNotice, copyThread } from "../../work/threads/entries.ts";
import { fromSavedName } from "../changes/saved-names.ts";
import type { Earlier } from "./earlier.ts";

export interface Descent {
  sourceId: string;
  approach: string;
  /** What the checkpoint leaves out. */
  omitted: string[];
  earlier: Earlier | undefined;
}

const MAX_NAMED = 10;

/** Gives a new task its source's place: the comparison, the repositories, the thread, the branch's start, and the stage. */
export async function descend(task: StagedTask, { sourceId, approach, omitted, earlier }: Descent): Promise<void> {
  const { tx } = task;
  const fork = await task.read();
  const original = await task.board.lock(sourceId);
  const source = await original.read();
  const comparisonId = source.comparisonId ?? newId();
  await placeInComparison(original, comparisonId, source.approach ?? "Original");
  await placeInComparison(task, comparisonId, approach);
  const planning = (earlier?.stage ?? workOf(source.stage)) === "planning";
  const approvedCommit = planning ? null : source.approvedCommit;
  // The sandbox reads an earlier checklist from the plan.
  const { checklist = null, checklistText = null } = earlier ? {} : source;
  // Only notices of the sandbox's start come before a first turn.
  const isFirst = earlier?.cut.turn === 1 && source.forkOf === null;
  const lastSeq = isFirst ? 0 : await copyThread(original, task, earlier?.cut);
  await descendFrom(task, { forkOf: sourceId, approvedCommit, checklist, checklistText, lastSeq });
  await pinRepositories(task, await pinnedRepositories(tx, sourceId));
  await inheritRestacks(task, sourceId, earlier !== undefined);
  const when = earlier ? ` from before turn ${earlier.cut.turn}` : "";
  await addNotice(original, "info", `Forked${when} as #${fork.number}.`);

  if (source.branch && fork.branch) {
    const begun = and(eq(branches.taskId, sourceId), eq(branches.name, source.branch), isNotNull(branches.start));
    for (const { repositoryId, start } of await tx.select().from(branches).where(begun)) {
      await tx.insert(branches).values({ taskId: fork.id, repositoryId, name: fork.branch, start });
    }
  }
  const text = [
    `This task is a fork of #${source.number}${when}, in a sandbox of its own. It has the same files, and no program is running.`,
    omitted.length > 0 && `Only these are missing, since no checkpoint holds them: ${namesOf(omitted)}.`,
    fork.branch && `Your branch is now ${fork.branch}, and your plan folder is ${AGENT_HOME}/specs/${fork.planFolder}.`,
  ];
  await addMessage(task, { author: "deskhand", mode: "redirect", text: text.filter(Boolean).join(" ") });
  await aim(task, "start", { skipPlan: !planning });
}

function namesOf(paths: string[]): string {
  const named = paths.slice(0, MAX_NAMED).map((path) => `~/${fromSavedName(path)}`);
  return storable(named.join(", ")) + (paths.length > named.length ? ", and more" : "");
}
