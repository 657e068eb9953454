import type { Db } from "../../base/db/db.ts";
import { conflict, UserError } from "../../base/errors.ts";
import { turnsOf } from "../../work/turns/queries.ts";
import type { TurnRow } from "../../work/turns/tables.ts";

/** The names under which a turn's checkpoints are kept. */
export const beforeTurn = (turn: number): string => `before-${turn}`;
export const afterTurn = (turn: number): string => `after-${turn}`;
export const isOfTurn = (name: string): boolean => /^(before|after)-\d+$/.test(name);

type Names = { has(name: string): boolean };

/**
 * The name of the checkpoint that the turn at this index began from. One that never reached the agent changed nothing,
 * so the next checkpoint serves. Null stands for the newest, and undefined means that none is kept.
 */
export function startIn(turns: TurnRow[], index: number, kept: Names): string | null | undefined {
  const turn = turns[index];
  if (!turn) return null;
  if (kept.has(beforeTurn(turn.number))) return beforeTurn(turn.number);
  if (turn.started || turn.answered || turn.state === "open") return undefined;
  return kept.has(afterTurn(turn.number)) ? afterTurn(turn.number) : startIn(turns, index + 1, kept);
}

export function noSuchTurn(turn: number, turns: TurnRow[]): UserError {
  const last = turns.at(-1)?.number;
  const message = `The task has no turn ${turn}. ${last ? `Its last is turn ${last}.` : "It has had none yet."}`;
  return new UserError("turn_not_found", message, { status: 404 });
}

export function notKept(turn: number, turns: TurnRow[], kept: Names): UserError {
  const next = turns.find(({ number }) => number > turn && kept.has(beforeTurn(number)));
  const why = "Turns that ran under release 0.1.0 have none, and the oldest are given up when a task's store is full.";
  const remedy = next ? `The next that has one is turn ${next.number}.` : "Turns from now on will have one.";
  return conflict("no_checkpoint", `No checkpoint is kept from before turn ${turn}. ${why} ${remedy}`);
}

interface Needs {
  db: Db;
  checkpoints: { kept(taskId: string): Promise<Names>; keep(taskId: string, name: string): Promise<boolean> };
}

/** The name of the kept checkpoint that a turn began from. It fails, in words for a person, when there is none. */
export async function startOf({ db, checkpoints }: Needs, taskId: string, turn: number): Promise<string> {
  const [turns, kept] = await Promise.all([turnsOf(db, taskId), checkpoints.kept(taskId)]);
  const index = turns.findIndex(({ number }) => number === turn);
  if (index < 0) throw noSuchTurn(turn, turns);
  const name = startIn(turns, index, kept);
  if (name === null && (await checkpoints.keep(taskId, beforeTurn(turn)))) return beforeTurn(turn);
  if (!name) throw notKept(turn, turns, kept);
  return name;
}
