import type { Actor } from "@deskhand/protocol";
import { type Kept, MAX_MESSAGE_LENGTH, type NewComparison, type Task, variantLetter } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import { conflict, UserError } from "../../base/errors.ts";
import type { Transact } from "../../base/events/transact.ts";
import { newId } from "../../base/ids.ts";
import { placeInComparison } from "../../work/aggregate/task.ts";
import { aim, withBoard } from "../../work/board/board.ts";
import type { Origin, Workflow } from "../../work/board/workflow.ts";
import { titleOf } from "../../work/tasks/naming.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { addNotice } from "../../work/threads/entries.ts";
import { labelOf } from "./label.ts";

export interface Comparisons {
  /** Starts every approach or, if one is refused, none. */
  start(
    projectId: string,
    input: NewComparison,
    by: Actor,
    origin?: Pick<Origin, "subject" | "creationKey">,
  ): Promise<Task[]>;
  keep(taskId: string, by: Actor): Promise<Kept>;
}

interface Dependencies {
  db: Db;
  transact: Transact;
  workflow: Pick<Workflow, "create" | "start" | "remove" | "show">;
}

export function createComparisons({ db, transact, workflow }: Dependencies): Comparisons {
  return {
    async start(
      projectId,
      { prompt, title = titleOf(prompt), variants, skipPlan, base, waitsFor, attachments },
      by,
      origin,
    ) {
      const comparisonId = newId();
      const made: Task[] = [];
      try {
        for (const [index, variant] of variants.entries()) {
          const { hint, ...choice } = variant;
          const letter = variantLetter(index);
          const text = hint ? `${prompt}\n\n${hint}` : prompt;
          if (text.length > MAX_MESSAGE_LENGTH) {
            throw new UserError("too_long", `With the hint of approach ${letter}, the prompt is too long. Shorten it.`);
          }
          const input = {
            ...choice,
            prompt: text,
            title: `${title} (${letter})`,
            start: false,
            skipPlan,
            base,
            waitsFor,
            attachments,
          };
          const approach = storable(`${letter}: ${labelOf(variant, title)}`);
          const prepare: Origin["prepare"] = (task) => placeInComparison(task, comparisonId, approach);
          made.push(await workflow.create(projectId, input, { ...origin, by, prepare }));
        }
      } catch (error) {
        for (const { id } of made) await workflow.remove(id, by);
        throw error;
      }
      const started: Task[] = [];
      for (const { id } of made) started.push(await workflow.start(id, by));
      return started;
    },

    async keep(taskId, by) {
      const { projectId } = await findTask(db, taskId);
      // One transaction, so that two people who keep different approaches cannot cancel them all.
      const cancelled = await withBoard(
        transact,
        projectId,
        async ({ unit, lock }) => {
          const { comparisonId, stage, number } = await findTask(unit.tx, taskId);
          if (stage === "cancelled") throw conflict("wrong_stage", "This approach was cancelled. Resume it first.");
          if (comparisonId === null) {
            throw conflict("not_compared", "This task is compared with no other, so there is nothing to cancel.");
          }
          const members = await unit.tx
            .select()
            .from(tasks)
            .where(eq(tasks.comparisonId, comparisonId))
            .orderBy(tasks.serial);
          const others = members.filter(({ id, stage }) => id !== taskId && stage !== "done" && stage !== "cancelled");
          for (const { id } of members) await placeInComparison(await lock(id), null, null);
          for (const other of others) {
            const task = await lock(other.id);
            await aim(task, "cancel");
            await addNotice(task, "info", `Cancelled, because #${number} was kept instead.`);
          }
          return others;
        },
        by,
      );
      return {
        kept: await workflow.show(taskId),
        cancelled: await Promise.all(cancelled.map(({ id }) => workflow.show(id))),
      };
    },
  };
}
