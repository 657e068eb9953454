import { listUnsaved, type Unsaved } from "@deskhand/protocol";
import { and, desc, eq, isNotNull, type SQL } from "drizzle-orm";
import { storable } from "../../base/db/text.ts";
import { conflict, messageOf, UserError } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Transact } from "../../base/events/transact.ts";
import type { Links } from "../../engine/links/links.ts";
import { afterTurn } from "../../services/checkpoints/moments.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { changeSandbox, want } from "../../work/aggregate/sandbox.ts";
import { withStages } from "../../work/board/board.ts";
import type { Link } from "../../work/sandboxes/link.ts";
import { findSandbox } from "../../work/sandboxes/queries.ts";
import { atRest, unsavedOf } from "../../work/sandboxes/states.ts";
import type { SandboxRow } from "../../work/sandboxes/tables.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { repositoriesOfTask } from "../../work/tasks/repositories.ts";
import { addNotice } from "../../work/threads/entries.ts";
import { REWIND_KEY } from "../../work/turns/abandon.ts";
import { lastTurn } from "../../work/turns/queries.ts";
import { onHeads } from "./branch.ts";
import { isChangedSince } from "./by-hand.ts";
import { goBack, Overtaken } from "./go-back.ts";
import { type RewindRow, rewinds } from "./tables.ts";
import { assertRewindable, findTarget, findWayBack, presentOf, type WayNeeds } from "./way-back.ts";

export interface StepNeeds extends WayNeeds {
  bus: Bus;
  transact: Transact;
  links: Pick<Links, "get">;
}

/** `taken`: look again at once. `waiting`: for a change of the task. `soon`: for something that announces none. */
export type Progress = "taken" | "waiting" | "soon" | "finished";

const CALL_TIMEOUT_MS = 10 * 60_000;

export function assertSaved(unsaved: Unsaved | null): void {
  if (!unsaved) return;
  const why = `No checkpoint holds ${listUnsaved(unsaved)}, so a rewind could lose the only copy.`;
  const isWhole = unsaved.items[0]?.path === "~";
  const remedy = isWhole ? "Resume the task first." : "With the sandbox awake, delete that or have git ignore it.";
  throw conflict("unsaved", `${why} ${remedy}`);
}

const isUp = (sandbox: SandboxRow) => sandbox.wanted === "running" && atRest(sandbox);

/** Returns a function that takes a task's rewind one step on. Each step can be cut off and taken again. */
export function createSteps(needs: StepNeeds): (taskId: string) => Promise<Progress> {
  const { db, bus, transact, git, checkpoints, links } = needs;

  async function last(taskId: string, which: SQL, from = db): Promise<RewindRow | undefined> {
    const ours = and(eq(rewinds.taskId, taskId), which);
    return (await from.select().from(rewinds).where(ours).orderBy(desc(rewinds.serial)).limit(1))[0];
  }
  const isWanted = eq(rewinds.state, "wanted");
  const hasHappened = isNotNull(rewinds.attempt);

  /** The next start has the present `desk`, and restores a volume that is behind. */
  async function restart({ taskId, attempt }: SandboxRow): Promise<Progress> {
    await withTask(transact, taskId, async (task) => {
      if (task.sandbox.attempt !== attempt || task.sandbox.phase !== "ready") return;
      await changeSandbox(task, { phase: "saving", reason: "Restarting to rewind" });
    });
    return "waiting";
  }

  /** Brings the sandbox to a standstill with all its work in the newest checkpoint, and then decides. */
  async function save(sandbox: SandboxRow, rewind: RewindRow): Promise<Progress> {
    const { taskId } = sandbox;
    const unsaved = unsavedOf(sandbox);
    if (unsaved || (sandbox.phase === null && sandbox.saved)) return decide(sandbox, rewind, async () => unsaved);
    if (sandbox.state === "sleeping" && sandbox.wanted === "sleeping") {
      await withTask(transact, taskId, (task) => want(task, "running"));
    }
    // Only the turn's own end shows that the thread has all that the agent said.
    if (!isUp(sandbox) || (await lastTurn(db, taskId))?.state !== "concluded") return "waiting";
    const link = links.get(taskId);
    if (!link) return "soon";
    const holding = link.call("hold", {}, CALL_TIMEOUT_MS);
    const failure: unknown = await holding.then(() => null).catch((error) => error);
    if (failure && !(failure instanceof UserError)) throw failure;
    if (failure && /does not know \/calls\/hold/.test(messageOf(failure))) return restart(sandbox);
    return decide(sandbox, rewind, async () => (await holding).unsaved, link);
  }

  async function decide(
    { taskId, attempt }: SandboxRow,
    rewind: RewindRow,
    leftOut: () => Promise<Unsaved | null>,
    held?: Link,
  ): Promise<Progress> {
    try {
      const task = await findTask(db, taskId);
      assertRewindable(task);
      assertSaved(await leftOut());
      // Whether a commit is upstream is known only once its push has ended.
      if ((await git.pushesOf([taskId])).get(taskId)?.some(({ state }) => state === "pending")) return "waiting";
      await Promise.all([keepPresent(rewind), git.refresh(task.projectId)]);
      const way = await findWayBack(needs, task, await findTarget(needs, taskId, rewind.before));
      const { plan } = way;
      const checklist = plan?.commit
        ? await git.readFile(plan.repository, plan.commit, `${task.planFolder}/tasks.md`)
        : null;
      const { undone } = way.target;
      const hasHandwork = undone !== undefined && (await isChangedSince(needs, task, undone));
      const decided = { ...way, attempt, checklist, hasHandwork };
      await withStages(transact, task, (locked) => goBack(locked, rewind, decided), rewind.actor);
    } catch (error) {
      if (error instanceof Overtaken) return "soon";
      // A transaction whose answer was lost may have been committed.
      if (await last(taskId, isWanted)) await refuse(rewind, messageOf(error), held);
    }
    return "taken";
  }

  /** It is also the end of a turn that a sleep or a restart cut off, which no later checkpoint could stand for. */
  async function keepPresent({ id, taskId }: RewindRow): Promise<void> {
    const [turn, kept] = await Promise.all([lastTurn(db, taskId), checkpoints.kept(taskId)]);
    if (turn && !turn.abandoned && (turn.state === "open" || !kept.has(afterTurn(turn.number)))) {
      await checkpoints.keep(taskId, afterTurn(turn.number));
    }
    await checkpoints.keep(taskId, presentOf(id));
  }

  async function refuse({ id, taskId }: RewindRow, why: string, held?: Link): Promise<void> {
    await held?.call("release", { rewound: false }, CALL_TIMEOUT_MS);
    await checkpoints.drop(taskId, presentOf(id));
    const problem = storable(`The task was not rewound. ${why}`);
    await withTask(transact, taskId, async (task) => {
      await task.tx.update(rewinds).set({ state: "refused", problem }).where(eq(rewinds.id, id));
      if (task.sandbox.rewinding === "saving") await changeSandbox(task, { rewinding: null });
      await addNotice(task, "warning", problem, REWIND_KEY + id);
      task.changed();
    });
  }

  /** Has the mirror and the store follow what the database says. */
  async function place({ taskId, checkpoint, heads }: RewindRow): Promise<Progress> {
    const task = await findTask(db, taskId);
    await Promise.all((await repositoriesOfTask(db, task)).map(git.publish));
    await checkpoints.revive(taskId, checkpoint, async (manifest) => onHeads(manifest, task.branch ?? "", heads));
    await withTask(transact, taskId, (locked) => changeSandbox(locked, { rewinding: "restoring" }));
    for (const topic of ["changes", "plan"] as const) bus.publish({ type: "changed", topic, id: taskId });
    return "taken";
  }

  async function restore(sandbox: SandboxRow, rewind: RewindRow): Promise<Progress> {
    const { taskId } = sandbox;
    if (sandbox.attempt === rewind.attempt) {
      const link = links.get(taskId);
      if (!link) return "soon";
      try {
        await link.call("release", { rewound: true }, CALL_TIMEOUT_MS);
      } catch (error) {
        if (error instanceof UserError) return restart(sandbox);
        throw error;
      }
    }
    await withTask(transact, taskId, async (task) => {
      await changeSandbox(task, { rewinding: (await last(taskId, isWanted, task.tx)) ? "saving" : null });
    });
    return "taken";
  }

  return async (taskId) => {
    const sandbox = await findSandbox(db, taskId);
    if (sandbox.rewinding === null) return "finished";
    const [happened, wanted] = await Promise.all([last(taskId, hasHappened), last(taskId, isWanted)]);
    if (happened && sandbox.rewinding === "placing") return place(happened);
    if (happened && sandbox.rewinding === "restoring" && isUp(sandbox)) return restore(sandbox, happened);
    return wanted ? save(sandbox, wanted) : "waiting";
  };
}
