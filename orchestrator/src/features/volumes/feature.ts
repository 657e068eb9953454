import { listUnsaved, taskApi } from "@deskhand/protocol";
import { conflict } from "../../base/errors.ts";
import type { Transact } from "../../base/events/transact.ts";
import { handle } from "../../base/routes/handler.ts";
import { type LockedTask, withTask } from "../../work/aggregate/lock.ts";
import { changeSandbox, want } from "../../work/aggregate/sandbox.ts";
import { record } from "../../work/audit/record.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import type { Feature } from "../../work/feature.ts";
import { DISCARDED, unsavedOf } from "../../work/sandboxes/states.ts";
import { workOf } from "../../work/tasks/stages.ts";
import { addNotice } from "../../work/threads/entries.ts";

interface Dependencies {
  transact: Transact;
  workflow: Pick<Workflow, "show">;
}

/** `paths` are what the person was shown, so that nothing goes which they have not seen named. */
export async function discardVolume(task: LockedTask, paths: string[]): Promise<void> {
  const unsaved = unsavedOf(task.sandbox);
  if (!unsaved || task.sandbox.wanted === "running") {
    throw conflict("nothing_kept", "No volume is being kept for this task. If its sandbox is awake, stop it first.");
  }
  const lost = listUnsaved(unsaved);
  if (!unsaved.items.every(({ path }) => paths.includes(path))) {
    throw conflict("not_named", `The volume holds unsaved work that you did not name. It holds ${lost}.`);
  }
  await changeSandbox(task, DISCARDED);
  await addNotice(task, "info", `The sandbox's volume was discarded, and with it ${lost}.`);
  await record(task.unit, "task.discard", `Discarded the sandbox's volume, with ${lost}.`, { task: task.id });
}

/** Every start mends what is damaged, so a running sandbox is taken through a save and a stop to the next one. */
export async function restoreCheckouts(task: LockedTask): Promise<void> {
  if (task.sandbox.damage === null) throw conflict("not_damaged", "No checkout of this task needs restoring.");
  if (!workOf((await task.read()).stage)) throw conflict("wrong_stage", "The task has ended. Resume it instead.");
  await want(task, "running");
  if (task.sandbox.phase === "ready") await changeSandbox(task, { phase: "saving", reason: "Restarting to restore" });
}

/** What a person decides about work that is only on a volume, or no longer on it. */
export function volumes({ transact, workflow }: Dependencies): Feature {
  return {
    routes: [
      handle(taskApi.discard, async ({ params, body, actor }) => {
        await withTask(transact, params.task, (task) => discardVolume(task, body.paths), actor);
        return workflow.show(params.task);
      }),
      handle(taskApi.restore, async ({ params, actor }) => {
        await withTask(transact, params.task, restoreCheckouts, actor);
        return workflow.show(params.task);
      }),
    ],
  };
}
