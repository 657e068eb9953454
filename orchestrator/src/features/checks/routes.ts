import { checkApi, isPending } from "@deskhand/protocol";
import { conflict, notFound } from "../../base/errors.ts";
import { type Handler, handle } from "../../base/routes/handler.ts";
import { textAfter } from "../../engine/project-sandboxes/live-log.ts";
import { findSettings } from "../../work/projects/queries.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { labelOf, workOf } from "../../work/tasks/stages.ts";
import { createFreshener, type FreshOptions } from "../changes/fresh.ts";
import { type Logs, NOTHING_WRITTEN } from "./logs.ts";
import { findRun, type ObserveNeeds } from "./observe.ts";
import type { Results } from "./results.ts";

export type RoutesNeeds = ObserveNeeds & FreshOptions;

export function checkRoutes(needs: RoutesNeeds, results: Results, logs: Logs): Handler[] {
  const { db, git } = needs;
  const fresh = createFreshener(needs);
  return [
    handle(checkApi.list, async ({ params }) => (await results.update(params.task))?.checks ?? []),
    handle(checkApi.send, async ({ params, actor }) => (await results.send(params.task, actor)).checks),

    handle(checkApi.run, async ({ params }) => {
      const { id, projectId, stage } = await findTask(db, params.task);
      if (workOf(stage) !== "implementing") {
        throw conflict("wrong_stage", `The task is in the stage ${labelOf(stage)}, so there is nothing to check.`);
      }
      if ((await findSettings(db, projectId)).checks.length === 0) {
        const remedy = 'Add one in its settings, or with "deskhand project set PROJECT check.NAME=COMMAND".';
        throw conflict("no_checks", `The project has no checks. ${remedy}`);
      }
      await fresh.save(id);
      await git.refresh(projectId);
      const run = await results.update(id, { type: "again" });
      if (run) return run.checks;
      throw conflict("nothing_committed", "Nothing is committed on this task's branch, so there is nothing to check.");
    }),

    handle(checkApi.log, async ({ params, query }) => {
      const { id: taskId } = await findTask(db, params.task);
      const check = (await findRun(db, taskId))?.checks.find(({ name }) => name === params.check);
      if (!check) throw notFound("check", params.check);
      const key = { taskId, name: check.name, onBase: query.base ?? false };
      const written = check.state === "queued" ? NOTHING_WRITTEN : await logs.read(key);
      return {
        ...written,
        text: textAfter(written, query.run === written.run ? query.end : 0),
        running: isPending(check),
      };
    }),
  ];
}
