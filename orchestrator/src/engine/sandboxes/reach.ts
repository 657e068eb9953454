import type { Db } from "../../base/db/db.ts";
import { conflict } from "../../base/errors.ts";
import { orAfter } from "../../base/patience.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import type { Link } from "../../work/sandboxes/link.ts";
import { findSandbox } from "../../work/sandboxes/queries.ts";
import { atRest } from "../../work/sandboxes/states.ts";
import type { SandboxRow } from "../../work/sandboxes/tables.ts";
import type { Links } from "../links/links.ts";
import type { WatchTask } from "../tasks/watch.ts";

/** The link to a task's sandbox, waiting while that is on its way up. With `wake`, a sleeping one is woken for it. */
export type Reach = (taskId: string, signal: AbortSignal, options?: { wake: boolean }) => Promise<Link>;

const WAIT_MS = 5 * 60_000;

export function createReach(db: Db, links: Links, watch: WatchTask, workflow: Workflow): Reach {
  const linkOf = (sandbox: SandboxRow) =>
    sandbox.state === "running" && atRest(sandbox) ? links.get(sandbox.taskId) : undefined;

  /** Only the sandbox is waited for: its task can be unsettled for hours, by a push or a limit on work in progress. */
  async function arrival(taskId: string, deadline: AbortSignal) {
    let sandbox = await findSandbox(db, taskId);
    const hasArrived = async () => {
      sandbox = await findSandbox(db, taskId);
      return sandbox.state === "running" ? linkOf(sandbox) !== undefined : atRest(sandbox);
    };
    const { stage } = await watch(taskId, hasArrived, deadline);
    return { sandbox, stage };
  }

  return async (taskId, signal, { wake } = { wake: false }) => {
    const deadline = orAfter(signal, WAIT_MS);
    let { sandbox, stage } = await arrival(taskId, deadline);
    if (wake && sandbox.state === "sleeping" && !deadline.aborted) {
      await workflow.resume(taskId);
      ({ sandbox, stage } = await arrival(taskId, deadline));
    }
    const link = linkOf(sandbox);
    if (link) return link;
    const { state, reason } = sandbox;
    if (state === "none") throw conflict("no_sandbox", "The task has no sandbox yet. Start it first.");
    const canResume = stage !== "done" || sandbox.id !== null;
    const remedy = atRest(sandbox) && state !== "running" && canResume ? " Resume the task first." : "";
    throw conflict(
      "not_running",
      `The sandbox is ${state === "failed" ? "down" : state}${reason ? ` (${reason})` : ""}.${remedy}`,
    );
  };
}
