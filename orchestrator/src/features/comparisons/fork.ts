import type { AgentChoice, Task, Variant } from "@deskhand/protocol";
import { AGENT_HOME } from "@deskhand/protocol/link";
import { and, eq, isNotNull, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import type { Unit } from "../../base/db/transact.ts";
import { conflict } from "../../base/errors.ts";
import { newId } from "../../base/ids.ts";
import type { Links } from "../../engine/links/links.ts";
import type { Checkpoints } from "../../services/checkpoints/checkpoints.ts";
import { branches } from "../../services/git/core/tables.ts";
import { aim } from "../../work/board/board.ts";
import { lockTask } from "../../work/sandboxes/store.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { workOf } from "../../work/tasks/stages.ts";
import { changeTask } from "../../work/tasks/store.ts";
import { type TaskRow, tasks } from "../../work/tasks/tables.ts";
import type { Workflow } from "../../work/tasks/workflow.ts";
import { addMessage, addNotice } from "../../work/threads/entries.ts";
import type { Plans } from "../plans/plans.ts";
import { handOver } from "./hand-over.ts";
import { labelOf } from "./label.ts";

export type Fork = (taskId: string, variant: Variant) => Promise<Task>;

interface Dependencies {
  db: Db;
  links: Pick<Links, "get">;
  checkpoints: Pick<Checkpoints, "copy" | "rewrite" | "remove" | "storeOf">;
  plans: Pick<Plans, "read">;
  workflow: Pick<Workflow, "create" | "show">;
}

const SAVE_TIMEOUT_MS = 2 * 60_000;

export function createFork({ db, links, checkpoints, plans, workflow }: Dependencies): Fork {
  async function saveFirst({ id, sandbox }: Task): Promise<void> {
    try {
      if (sandbox.state === "running") await links.get(id)?.call("save", { final: false }, SAVE_TIMEOUT_MS);
    } catch (error) {
      const why = error instanceof Error ? error.message : String(error);
      throw conflict("not_saved", `The task's work could not be saved, so it was not forked: ${why}`);
    }
    if ((await checkpoints.storeOf(id).latest()) === null) {
      throw conflict("no_checkpoint", "The task has no work to fork yet. Try again once its sandbox is running.");
    }
  }

  return async (sourceId, variant) => {
    const source = await findTask(db, sourceId);
    if (source.trial || !workOf(source.stage)) {
      throw conflict("wrong_stage", "Only a task that is under way can be forked. Start or resume it first.");
    }
    const shown = await workflow.show(sourceId);
    await saveFirst(shown);
    // Between turns, a person's edit of the plan is on the branch and not yet in the sandbox.
    const plan = shown.working ? [] : (await plans.read(sourceId)).files;
    const { hint, ...choice } = variant;
    const input = {
      ...inherited(source.choice, choice),
      prompt: hint || "Carry on from here.",
      title: `${source.title.replace(/ \(fork of #\d+\)$/, "")} (fork of #${source.number})`,
      skipPlan: source.skipPlan,
      start: false,
      waitsFor: [],
    };

    async function prepare(unit: Unit, fork: TaskRow): Promise<void> {
      const [from, to] = [source.branch, fork.branch];
      if (from && to)
        await checkpoints.rewrite(fork.id, (saved, contents) => handOver(saved, { from, to, plan }, contents));
      await descend(unit, sourceId, fork, storable(labelOf(variant, "Fork")));
    }

    // The checkpoint is there before the task is, so no sandbox can start without it.
    const id = newId();
    try {
      await checkpoints.copy(sourceId, id);
      return await workflow.create(source.projectId, input, { id, prepare });
    } catch (error) {
      if ((await db.$count(tasks, eq(tasks.id, id))) === 0) await checkpoints.remove(id);
      throw error;
    }
  };
}

/** The source's choice under the fork's own. A model belongs to its provider. */
function inherited(source: AgentChoice, own: AgentChoice): AgentChoice {
  const sameProvider = own.provider === undefined || own.provider === source.provider;
  return {
    agent: own.agent ?? source.agent,
    provider: own.provider ?? source.provider,
    model: own.model ?? (sameProvider ? source.model : undefined),
  };
}

/** Gives a new task its source's place: the comparison, the thread so far, where the branch began, and the stage. */
async function descend(unit: Unit, sourceId: string, fork: TaskRow, approach: string): Promise<void> {
  const { tx } = unit;
  await lockTask(tx, sourceId);
  const source = await findTask(tx, sourceId);
  const comparisonId = source.comparisonId ?? newId();
  await changeTask(unit, sourceId, { comparisonId, approach: source.approach ?? "Original" });
  const { approvedCommit, checklist, checklistText, lastSeq } = source;
  const planning = workOf(source.stage) === "planning";
  await changeTask(unit, fork.id, {
    ...{ comparisonId, approach, checklist, checklistText, lastSeq, forkOf: sourceId },
    approvedCommit: planning ? null : approvedCommit,
  });
  // What is still open belongs to the source's turn, which goes on. Its web approvals stay with it too.
  await tx.execute(sql`insert into entries (task_id, seq, key, id, text, detail, open, created_at)
    select ${fork.id}, seq, 'fork:' || key, id, text, detail, false, created_at
    from entries where task_id = ${sourceId} and not open and detail->>'kind' <> 'web'`);
  await addNotice(unit, sourceId, "info", `Forked as #${fork.number}.`);

  if (source.branch && fork.branch) {
    const begun = and(eq(branches.taskId, sourceId), eq(branches.name, source.branch), isNotNull(branches.start));
    for (const { repositoryId, start } of await tx.select().from(branches).where(begun)) {
      await tx.insert(branches).values({ taskId: fork.id, repositoryId, name: fork.branch, start });
    }
  }
  const text = [
    `This task is a fork of #${source.number}, in a sandbox of its own. It has the same files, and no program is running.`,
    fork.branch && `Your branch is now ${fork.branch}, and your plan folder is ${AGENT_HOME}/specs/${fork.planFolder}.`,
  ];
  await addMessage(unit, fork.id, { author: "deskhand", mode: "redirect", text: text.filter(Boolean).join(" ") });
  await aim(unit, { ...fork, skipPlan: !planning }, "start");
}
