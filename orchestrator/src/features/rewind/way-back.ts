import { type Author, PlanFile, type Stage } from "@deskhand/protocol";
import type { Manifest } from "@deskhand/protocol/link";
import { and, desc, eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { conflict } from "../../base/errors.ts";
import type { Checkpoints } from "../../services/checkpoints/checkpoints.ts";
import { startOf } from "../../services/checkpoints/moments.ts";
import { repositoriesOfTask } from "../../work/tasks/repositories.ts";
import { workOf } from "../../work/tasks/stages.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import { turnBefore } from "../../work/turns/queries.ts";
import { type TurnRow, turns } from "../../work/turns/tables.ts";
import { type BranchMove, type BranchNeeds, planBranch } from "./branch.ts";
import { type PlanMove, planSpecs } from "./plan.ts";
import { type Departure, type RewindRow, rewinds } from "./tables.ts";

export interface WayNeeds extends BranchNeeds {
  checkpoints: Checkpoints;
  author(): Promise<Author>;
}

export type Undoable = RewindRow & { departure: Departure };

/** Where a task goes back to: before a turn, or to where a rewind left from. */
export type Target = { checkpoint: string } & ({ turn: TurnRow; undone?: never } | { undone: Undoable; turn?: never });

/** All that a rewind will change. Working it out changes nothing. */
export interface WayBack extends Pick<TaskRow, "stage" | "approvedCommit"> {
  target: Target;
  /** What follows these is abandoned. */
  after: { turn: number; seq: number };
  branches: BranchMove[];
  plan: PlanMove | null;
  /** What that checkpoint leaves out. */
  omitted: Manifest["omitted"];
}

export const presentOf = (rewindId: string): string => `rewind-${rewindId}`;

export function assertRewindable({ stage, trial }: TaskRow): void {
  if (stage === "done") throw conflict("merged", "A merged task cannot be rewound. Fork it from that turn instead.");
  if (stage === "cancelled") throw conflict("wrong_stage", "The task was cancelled. Resume it, then rewind it.");
  if (trial || !workOf(stage)) throw conflict("wrong_stage", "The task has had no turn to go back from.");
}

async function findUndoable(db: Db, taskId: string): Promise<Undoable> {
  const undoable = and(eq(rewinds.taskId, taskId), eq(rewinds.state, "undoable"));
  const [row] = await db.select().from(rewinds).where(undoable).orderBy(desc(rewinds.serial)).limit(1);
  if (!row?.departure) throw conflict("no_rewind", "The task has no rewind to undo.");
  return { ...row, departure: row.departure };
}

/** With no turn, the last rewind is undone. */
export async function findTarget(needs: WayNeeds, taskId: string, before: number | null): Promise<Target> {
  if (before === null) {
    const undone = await findUndoable(needs.db, taskId);
    return { undone, checkpoint: presentOf(undone.id) };
  }
  const checkpoint = await startOf(needs, taskId, before);
  const [turn] = await needs.db
    .select()
    .from(turns)
    .where(and(eq(turns.taskId, taskId), eq(turns.number, before), eq(turns.abandoned, false)));
  if (turn) return { turn, checkpoint };
  throw conflict("abandoned", `Turn ${before} was abandoned by a rewind. Undo that rewind to get back to it.`);
}

/** The stage in which the turn before this one left the task. */
async function stageBefore(db: Db, task: TaskRow, turn: TurnRow, { plan }: Manifest): Promise<Stage> {
  const previous = await turnBefore(db, turn);
  if (!previous) return turn.stage;
  const completed = previous.outcome === "completed" && task.branch !== null;
  if (previous.stage === "implementing") return completed && previous.changed ? "code_review" : "implementing";
  const hasPlan = PlanFile.options.every((name) => plan?.files.some(({ path }) => path === name));
  return turn.stage === "implementing" || (completed && hasPlan) ? "plan_review" : "planning";
}

export async function findWayBack(needs: WayNeeds, task: TaskRow, target: Target): Promise<WayBack> {
  const { db, git, checkpoints } = needs;
  const { turn, undone } = target;
  const manifest = await checkpoints.read(task.id, target.checkpoint);
  if (!manifest) throw conflict("no_checkpoint", "That checkpoint was removed to make room for newer ones.");
  const [author, all] = await Promise.all([needs.author(), repositoriesOfTask(db, task)]);
  const message = turn ? `Rewind to before turn ${turn.number}` : "Undo the rewind";
  const { branch, planFolder: folder } = task;

  const moves = all.map((repository) => {
    const saved = manifest.repositories.find(({ name }) => name === repository.name);
    if (!saved || branch === null || repository.removedAt) return null;
    return planBranch(needs, { taskId: task.id, branch, message, author }, repository, saved);
  });
  const [primary] = all;
  const earlier = undone ? undone.departure.specs : (manifest.plan?.base ?? null);
  const planning =
    primary && !primary.removedAt && folder ? planSpecs(git, primary, { folder, earlier, author }) : null;
  const [plan, ...branches] = await Promise.all([planning, ...moves]);
  const found = { target, plan, omitted: manifest.omitted, branches: branches.filter((move) => move !== null) };

  if (undone) {
    const { stage, approvedCommit, lastTurn, lastSeq } = undone.departure;
    return { ...found, stage, approvedCommit, after: { turn: lastTurn, seq: lastSeq } };
  }
  const stage = await stageBefore(db, task, turn, manifest);
  const approvedCommit = workOf(stage) === "planning" ? null : task.approvedCommit;
  return { ...found, stage, approvedCommit, after: { turn: turn.number - 1, seq: turn.afterSeq } };
}
