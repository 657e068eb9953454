import type { Delivery, TurnOutcome } from "@deskhand/protocol";
import { and, eq, isNotNull, ne, or, sql } from "drizzle-orm";
import type { Unit } from "../../base/db/transact.ts";
import { newId } from "../../base/ids.ts";
import { findTask } from "../tasks/queries.ts";
import { addNotice, changeEntry, openEntries } from "../threads/entries.ts";
import type { EntryRow } from "../threads/tables.ts";
import { closingMessageOf } from "./queries.ts";
import { type Nudge, type TurnRow, turns } from "./tables.ts";

/** Starts the key of the message with which a task tries again by itself. */
export const RETRY_KEY = "retry:";

const isRetry = ({ key }: EntryRow): boolean => key.startsWith(`deskhand:${RETRY_KEY}`);

// These expect the transaction to hold the task's lock.

export async function changeTurn(unit: Unit, turn: TurnRow, change: Partial<TurnRow>): Promise<void> {
  await unit.tx.update(turns).set(change).where(eq(turns.id, turn.id));
  unit.publish({ type: "task", taskId: turn.taskId });
}

export async function beginTurn(
  unit: Unit,
  start: Pick<TurnRow, "taskId" | "stage" | "attempt">,
  previous: TurnRow | undefined,
  messages: EntryRow[],
): Promise<void> {
  const id = newId();
  // A turn that was cut short before it started has not told the agent of its restart.
  const restarted =
    previous !== undefined && (previous.attempt !== start.attempt || (previous.restarted && !previous.started));
  const retried = previous && messages.every(isRetry);
  const counts = { number: (previous?.number ?? 0) + 1, retries: retried ? previous.retries + 1 : 0 };
  const { lastSeq: afterSeq } = await findTask(unit.tx, start.taskId);
  if (previous?.retryAt) await changeTurn(unit, previous, { retryAt: null });
  await unit.tx.insert(turns).values({ ...start, ...counts, afterSeq, id, promptId: id, restarted });
  for (const message of messages) await changeEntry(unit, message, { turnId: id });
  unit.publish({ type: "task", taskId: start.taskId });
}

export async function startTurn(unit: Unit, turn: TurnRow): Promise<void> {
  await changeTurn(unit, turn, { started: true, activeAt: new Date(), silent: false });
  for (const row of await openEntries(unit.tx, turn.taskId)) {
    if (row.turnId === turn.id) await markMessage(unit, row, { delivery: "delivered" });
  }
}

export async function resumeTurn(unit: Unit, turn: TurnRow, attempt: number): Promise<void> {
  await changeTurn(unit, turn, { ...newPrompt(), attempt, restarted: true, nudging: false });
  for (const row of await openEntries(unit.tx, turn.taskId)) {
    if (row.turnId === turn.id) await markMessage(unit, row, { repeated: true });
    else await cutOff(unit, row);
  }
}

/** Has the agent go on with a turn that it took to be over. */
export async function nudgeTurn(unit: Unit, turn: TurnRow, nudge: Nudge): Promise<void> {
  const nudges = [...turn.nudges, nudge];
  await changeTurn(unit, turn, { ...newPrompt(), restarted: false, nudging: true, nudges });
  for (const row of await openEntries(unit.tx, turn.taskId)) await cutOff(unit, row);
  if (nudge !== "length") return;
  const text = "The model's reply reached its limit of length, so it was told to go on.";
  await addNotice(unit, turn.taskId, "info", text, `length:${turn.id}`);
}

function newPrompt(): Partial<TurnRow> {
  return { promptId: newId(), started: false, activeAt: new Date(), silent: false, lastRequest: null, retryAt: null };
}

/** Ends a turn that a restart cut off and that was to be cancelled anyway. The agent may have had its messages. */
export async function abandonTurn(unit: Unit, turn: TurnRow): Promise<void> {
  for (const row of await openEntries(unit.tx, turn.taskId)) {
    if (row.turnId === turn.id) await markMessage(unit, row, { repeated: true });
  }
  await endTurn(unit, turn, { outcome: "interrupted", reason: null, changed: false });
}

export async function endTurn(
  unit: Unit,
  turn: TurnRow,
  end: { outcome: TurnOutcome; reason: string | null; changed: boolean; retryAt?: Date },
): Promise<void> {
  const spoke = end.outcome === "completed" || end.outcome === "cut_short";
  const summary = spoke ? await closingMessageOf(unit.tx, turn) : null;
  await changeTurn(unit, turn, { ...end, retryAt: end.retryAt ?? null, summary, state: "ended", silent: false });
  // What the agent never received goes with the redirect that ended its turn.
  const redirected = end.outcome === "interrupted" && !turn.interruptWanted;
  for (const row of await openEntries(unit.tx, turn.taskId)) {
    if (row.turnId !== turn.id) await cutOff(unit, row);
    else if (redirected) await changeEntry(unit, row, { turnId: null });
    else await markMessage(unit, row, { delivery: "withdrawn" });
  }
  if (end.outcome === "failed") await addNotice(unit, turn.taskId, "error", `The turn failed: ${end.reason}`);
  else if (end.outcome === "cut_short")
    await addNotice(unit, turn.taskId, "warning", `The turn was cut short: ${end.reason}`);
  else if (turn.interruptWanted) await addNotice(unit, turn.taskId, "info", "The turn was interrupted.");
}

export async function markMessage(
  unit: Unit,
  row: EntryRow,
  mark: { delivery?: Delivery; repeated?: boolean },
): Promise<void> {
  if (row.detail.kind === "message") await changeEntry(unit, row, { detail: { ...row.detail, ...mark } });
}

/** Closes a tool call or a question that nothing will finish now. */
export async function cutOff(unit: Unit, row: EntryRow): Promise<void> {
  const { detail } = row;
  if (detail.kind === "question" || detail.kind === "permission")
    await changeEntry(unit, row, { detail: { ...detail, open: false } });
  if (detail.kind !== "tool") return;
  await changeEntry(unit, row, { detail: { ...detail, tool: { ...detail.tool, status: "interrupted" } } });
}

/** For a task that will have no more turns. */
export async function closeThread(unit: Unit, taskId: string): Promise<void> {
  await unit.tx
    .update(turns)
    .set({ state: "concluded", retryAt: null, outcome: sql`coalesce(${turns.outcome}, 'interrupted')` })
    .where(and(eq(turns.taskId, taskId), or(ne(turns.state, "concluded"), isNotNull(turns.retryAt))));
  for (const row of await openEntries(unit.tx, taskId)) {
    await markMessage(unit, row, { delivery: "withdrawn" });
    await cutOff(unit, row);
  }
}
