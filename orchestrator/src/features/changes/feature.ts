import { can, changeApi, checkoutApi } from "@deskhand/protocol";
import type { Job } from "../../base/jobs/jobs.ts";
import { atMost } from "../../base/patience.ts";
import { handle } from "../../base/routes/handler.ts";
import type { Feature } from "../../work/feature.ts";
import { stackedOnOf } from "../../work/tasks/stack.ts";
import { type ChangeReviews, type ChangesOptions, createChanges } from "./changes.ts";
import { conflictNeedOf, conflictOf } from "./unresolved.ts";

/** A huge checkpoint holds up its task no longer than this. What is found later is shown then. */
const INSPECTION_WAIT_MS = 15_000;
const RESTACK_AFTER = ["task.stage_changed", "task.deleted", "turn.ended", "sandbox.state_changed"];

export function changes(
  options: ChangesOptions,
): Feature & { reviews: ChangeReviews; afterWork(taskId: string): Promise<void> } {
  const changes = createChanges(options);
  const routes = [
    handle(changeApi.list, ({ params, query }) => changes.list(params.task, query.since)),
    handle(changeApi.commit, ({ params }) => changes.commit(params.task, params.commit)),
    handle(changeApi.warnings, ({ params, query }) => changes.warnings(params.task, query.commit)),
    handle(changeApi.patches, ({ params, body, signal }) => changes.patches(params.task, body, signal)),
    handle(changeApi.diff, ({ params, query, subject, thing }) =>
      query.commit
        ? changes.commitDiff(params.task, query.commit)
        : changes.diff(params.task, query.since, can(subject, "work", thing)),
    ),
    handle(changeApi.comment, ({ params, body, actor }) => changes.comment(params.task, body, actor)),
    handle(changeApi.merge, ({ params, body, actor }) => changes.merge(params.task, body, actor)),
    handle(changeApi.update, ({ params, actor }) => changes.update(params.task, actor)),
    handle(checkoutApi.show, ({ params }) => changes.checkouts.show(params.task)),
    handle(checkoutApi.pack, ({ params, query, signal }) => changes.checkouts.pack(params.task, query, signal)),
  ];
  const jobs: Job[] = [
    {
      name: "restack",
      everyMs: 30_000,
      atStart: true,
      settleMs: 1000,
      wakesOn: ({ type }) => RESTACK_AFTER.includes(type),
      run: changes.restackDue,
    },
    {
      name: "conflicts",
      settleMs: 2000,
      wakesOn: (change) => change.type === "changed" && change.topic === "changes" && change.id,
      run: changes.conflicts.inspectAgain,
    },
  ];
  async function afterWork(taskId: string): Promise<void> {
    const warn = (err: unknown) => options.log.warn({ err, taskId }, "Could not inspect a task's work");
    const inspections = [changes.conflicts.inspect(taskId), changes.askToMend(taskId)];
    await Promise.all(inspections.map((one) => atMost(INSPECTION_WAIT_MS, one.catch(warn))));
  }
  return {
    reviews: changes,
    routes,
    jobs,
    afterWork,
    viewColumns: (taskId) => ({ stackedOn: stackedOnOf(taskId), conflict: conflictOf(taskId) }),
    needs: conflictNeedOf,
  };
}
