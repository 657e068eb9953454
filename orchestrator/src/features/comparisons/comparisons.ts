import { type Kept, MAX_MESSAGE_LENGTH, type NewComparison, type Task, variantLetter } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import type { Transact } from "../../base/db/transact.ts";
import { conflict, UserError } from "../../base/errors.ts";
import { newId } from "../../base/ids.ts";
import { advance, aim } from "../../work/board/board.ts";
import { lockTask } from "../../work/sandboxes/store.ts";
import { titleOf } from "../../work/tasks/naming.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { changeTask, lockProject } from "../../work/tasks/store.ts";
import { tasks } from "../../work/tasks/tables.ts";
import type { Origin, Workflow } from "../../work/tasks/workflow.ts";
import { addNotice } from "../../work/threads/entries.ts";
import { labelOf } from "./label.ts";

export interface Comparisons {
  /** Starts every approach or, if one is refused, none. */
  start(projectId: string, input: NewComparison): Promise<Task[]>;
  keep(taskId: string): Promise<Kept>;
}

interface Dependencies {
  db: Db;
  transact: Transact;
  workflow: Pick<Workflow, "create" | "start" | "remove" | "show">;
}

export function createComparisons({ db, transact, workflow }: Dependencies): Comparisons {
  return {
    async start(projectId, { prompt, title = titleOf(prompt), skipPlan, variants }) {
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
            skipPlan,
            start: false,
            waitsFor: [],
          };
          const approach = storable(`${letter}: ${labelOf(variant, title)}`);
          const prepare: Origin["prepare"] = (unit, { id }) => changeTask(unit, id, { comparisonId, approach });
          made.push(await workflow.create(projectId, input, { prepare }));
        }
      } catch (error) {
        for (const { id } of made) await workflow.remove(id);
        throw error;
      }
      const started: Task[] = [];
      for (const { id } of made) started.push(await workflow.start(id));
      return started;
    },

    async keep(taskId) {
      const { projectId } = await findTask(db, taskId);
      // One transaction, so that two people who keep different approaches cannot cancel them all.
      const cancelled = await transact(async (unit) => {
        await lockProject(unit.tx, projectId);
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
        for (const { id } of members) {
          await lockTask(unit.tx, id);
          await changeTask(unit, id, { comparisonId: null, approach: null });
        }
        for (const other of others) {
          await aim(unit, other, "cancel");
          await addNotice(unit, other.id, "info", `Cancelled, because #${number} was kept instead.`);
        }
        await advance(unit, projectId);
        return others;
      });
      return {
        kept: await workflow.show(taskId),
        cancelled: await Promise.all(cancelled.map(({ id }) => workflow.show(id))),
      };
    },
  };
}
