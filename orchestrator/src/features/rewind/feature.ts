import { type Actor, rewindApi, type Task } from "@deskhand/protocol";
import { and, type Column, eq, isNotNull, type SQL, sql } from "drizzle-orm";
import { conflict, UserError } from "../../base/errors.ts";
import { newId } from "../../base/ids.ts";
import type { Job, Jobs } from "../../base/jobs/jobs.ts";
import { orAfter } from "../../base/patience.ts";
import { handle } from "../../base/routes/handler.ts";
import type { WatchTask } from "../../engine/tasks/watch.ts";
import type { Tally } from "../../services/web/network/tally.ts";
import { type LockedTask, withTask } from "../../work/aggregate/lock.ts";
import { changeSandbox } from "../../work/aggregate/sandbox.ts";
import type { Feature } from "../../work/feature.ts";
import { findSandbox } from "../../work/sandboxes/queries.ts";
import { isRewinding, unsavedOf } from "../../work/sandboxes/states.ts";
import { sandboxes } from "../../work/sandboxes/tables.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { openTurn } from "../../work/turns/queries.ts";
import { askToInterrupt } from "../../work/turns/store.ts";
import type { Seats } from "../control/seats.ts";
import { previewOf } from "./preview.ts";
import { assertSaved, createSteps, type StepNeeds } from "./steps.ts";
import { rewinds } from "./tables.ts";
import { assertRewindable, findTarget, findWayBack, type Target, type WayBack } from "./way-back.ts";

interface Needs extends StepNeeds {
  jobs: Pick<Jobs, "wake">;
  watch: WatchTask;
  tally: Pick<Tally, "flush">;
  seats: Pick<Seats, "controlOf">;
}

const SWEEP_MS = 10_000;
const SOON_MS = 500;
const WAIT_MS = 2 * 60_000;

const rewindOf = (taskId: Column): SQL<Task["rewind"]> => sql`(select json_build_object(
    'id', r.id, 'before', r.before, 'problem', r.problem,
    'state', case when r.state = 'refused' then 'refused'
      when r.state = 'wanted' or s.rewinding = 'placing' or (s.rewinding = 'restoring' and s.wanted = 'running')
      then 'working' else 'done' end,
    'undoable', exists (select 1 from rewinds u where u.task_id = r.task_id and u.state = 'undoable'))
  from rewinds r join sandboxes s on s.task_id = r.task_id
  where r.task_id = ${taskId} order by r.serial desc limit 1)`;

/** Writes down that a rewind is wanted, and stops the agent from going any further. */
async function wantRewind(task: LockedTask, id: string, target: Target, actor: Actor): Promise<void> {
  const { tx, id: taskId, sandbox } = task;
  const another = await tx.$count(rewinds, and(eq(rewinds.taskId, taskId), eq(rewinds.state, "wanted")));
  if (another > 0 || isRewinding(sandbox)) {
    throw conflict("rewinding", "The task is being rewound already. Wait for that to end.");
  }
  const { turn, undone, checkpoint } = target;
  const { lastSeq: askedSeq } = await task.read();
  await tx
    .insert(rewinds)
    .values({ id, taskId, before: turn?.number, undoes: undone?.id, checkpoint, actor, askedSeq });
  // A volume that has yet to follow an earlier rewind must not be forgotten.
  await changeSandbox(task, { rewinding: sandbox.rewinding ?? "saving" });
  const open = await openTurn(tx, taskId);
  if (open) await askToInterrupt(task, open);
}

/** Takes a task back to before one of its turns, and undoes that. */
export function rewind(needs: Needs): Feature {
  const { db, transact, jobs, watch, tally, seats } = needs;
  const takeStep = createSteps(needs);
  /** Spares the job the changes of every other task. The sweep fills it again after a restart. */
  const underWay = new Set<string>();

  const job: Job = {
    name: "rewind",
    wakesOn: (change) => change.type === "task" && underWay.has(change.taskId) && change.taskId,
    async run(taskId) {
      underWay.add(taskId);
      for (;;) {
        const progress = await takeStep(taskId).catch((error) =>
          error instanceof UserError && error.code === "task_not_found" ? "finished" : Promise.reject(error),
        );
        if (progress === "finished") underWay.delete(taskId);
        if (progress !== "taken") return progress === "soon" ? SOON_MS : undefined;
      }
    },
  };

  async function sweep(): Promise<void> {
    for (const sandbox of await db.select().from(sandboxes).where(isNotNull(sandboxes.rewinding))) {
      if (isRewinding(sandbox) || !underWay.has(sandbox.taskId)) jobs.wake(job, sandbox.taskId);
    }
  }

  /** Refuses what can be seen to fail already, before anything is interrupted. */
  async function lookAhead(taskId: string, before: number | null): Promise<WayBack> {
    const task = await findTask(db, taskId);
    assertRewindable(task);
    const target = await findTarget(needs, taskId, before);
    assertSaved(unsavedOf(await findSandbox(db, taskId)));
    if (seats.controlOf(taskId)) {
      throw conflict("control_taken", "Someone has control of the desktop. Hand it back, then rewind.");
    }
    return findWayBack(needs, task, target);
  }

  async function ask(taskId: string, before: number | null, actor: Actor, signal: AbortSignal): Promise<Task> {
    const { target } = await lookAhead(taskId, before);
    const id = newId();
    await withTask(transact, taskId, (task) => wantRewind(task, id, target, actor), actor);
    jobs.wake(job, taskId);
    const isOver = ({ rewind }: Task) => rewind?.id !== id || rewind.state !== "working";
    const task = await watch(taskId, isOver, orAfter(signal, WAIT_MS));
    if (task.rewind?.id === id && task.rewind.problem) throw conflict("not_rewound", task.rewind.problem);
    return task;
  }

  return {
    routes: [
      handle(rewindApi.preview, async ({ params, query }) => {
        const way = await lookAhead(params.task, query.before ?? null);
        await tally.flush(params.task);
        return previewOf(db, params.task, way);
      }),
      handle(rewindApi.rewind, ({ params, body, actor, signal }) => ask(params.task, body.before, actor, signal)),
      handle(rewindApi.undo, ({ params, actor, signal }) => ask(params.task, null, actor, signal)),
    ],
    jobs: [job, { name: "rewinds", everyMs: SWEEP_MS, atStart: true, run: sweep }],
    viewColumns: (taskId) => ({ rewind: rewindOf(taskId) }),
  };
}
