import type { Delivery, TurnOutcome } from "@deskhand/protocol";
import { and, eq, isNotNull, ne, or, sql } from "drizzle-orm";
import { newId } from "../../base/ids.ts";
import type { LockedTask } from "../aggregate/lock.ts";
import { addNotice, changeEntry, openEntries } from "../threads/entries.ts";
import type { EntryRow } from "../threads/tables.ts";
import { payerOf } from "./payer.ts";
import { closingMessageOf, openTurn } from "./queries.ts";
import { type Nudge, type TurnRow, turns } from "./tables.ts";

/** Starts the key of the message with which a task tries again by itself. */
export const RETRY_KEY = "retry:";

const isRetry = ({ key }: EntryRow): boolean => key.startsWith(`deskhand:${RETRY_KEY}`);

/** A change that the task's view does not show. */
async function note(task: LockedTask, turn: TurnRow, change: Partial<TurnRow>): Promise<void> {
  await task.tx.update(turns).set(change).where(eq(turns.id, turn.id));
}

async function changeTurn(task: LockedTask, turn: TurnRow, change: Partial<TurnRow>): Promise<void> {
  await note(task, turn, change);
  task.changed();
}

export const askToInterrupt = (task: LockedTask, turn: TurnRow): Promise<void> =>
  changeTurn(task, turn, { interruptWanted: true });

export const markSilent = (task: LockedTask, turn: TurnRow): Promise<void> => changeTurn(task, turn, { silent: true });

/** The task's stage has taken account of it. */
export const markConcluded = (task: LockedTask, turn: TurnRow): Promise<void> =>
  changeTurn(task, turn, { state: "concluded" });

export const dropRetry = (task: LockedTask, turn: TurnRow, reason = turn.reason): Promise<void> =>
  changeTurn(task, turn, { retryAt: null, reason });

/** Starts the count of an open turn's silence afresh. */
export const markHeard = (task: LockedTask, turn: TurnRow): Promise<void> =>
  (turn.silent ? changeTurn : note)(task, turn, { activeAt: new Date(), silent: false });

export function recordSighting(
  task: LockedTask,
  turn: TurnRow,
  seen: Pick<TurnRow, "lastRequest" | "answered" | "retryAt">,
): Promise<void> {
  // Waiting for the provider is no silence of the agent's.
  const waiting = seen.retryAt && { activeAt: seen.retryAt, silent: false };
  return (seen.retryAt || turn.retryAt ? changeTurn : note)(task, turn, { ...seen, ...waiting });
}

export async function beginTurn(
  task: LockedTask,
  start: Pick<TurnRow, "stage" | "attempt">,
  previous: TurnRow | undefined,
  messages: EntryRow[],
): Promise<void> {
  const id = newId();
  // A turn that was cut short before it started has not told the agent of its restart.
  const restarted =
    previous !== undefined && (previous.attempt !== start.attempt || (previous.restarted && !previous.started));
  const retried = previous && messages.every(isRetry);
  const counts = { number: (previous?.number ?? 0) + 1, retries: retried ? previous.retries + 1 : 0 };
  const { lastSeq: afterSeq, createdBy } = await task.read();
  const chargedTo = payerOf(messages, previous, { createdBy });
  if (previous?.retryAt) await dropRetry(task, previous);
  const own = { id, promptId: id, taskId: task.id, afterSeq, chargedTo, restarted, startedAt: new Date() };
  await task.tx.insert(turns).values({ ...start, ...counts, ...own });
  for (const message of messages) await changeEntry(task, message, { turnId: id });
  task.announce({ type: "turn.began", number: counts.number });
}

export async function startTurn(task: LockedTask, turn: TurnRow): Promise<void> {
  await changeTurn(task, turn, { started: true, activeAt: new Date(), silent: false });
  for (const row of await openEntries(task.tx, task.id)) {
    if (row.turnId === turn.id) await markMessage(task, row, { delivery: "delivered" });
  }
}

/** `exchange` is a question that outlasted its sandbox, and its answer. They become part of the turn's prompt. */
export async function resumeTurn(
  task: LockedTask,
  turn: TurnRow,
  attempt: number,
  exchange: EntryRow[] = [],
): Promise<void> {
  await changeTurn(task, turn, { ...newPrompt(), attempt, restarted: true, nudging: false });
  for (const row of await openEntries(task.tx, task.id)) {
    if (row.turnId === turn.id) await markMessage(task, row, { repeated: true });
    else if (!exchange.some(({ id }) => id === row.id)) await cutOff(task, row);
  }
  for (const row of exchange) {
    const detail = row.detail.kind === "question" ? { ...row.detail, open: false } : row.detail;
    await changeEntry(task, row, { turnId: turn.id, detail });
  }
}

/** Has the agent go on with a turn that it took to be over. */
export async function nudgeTurn(task: LockedTask, turn: TurnRow, nudge: Nudge): Promise<void> {
  const nudges = [...turn.nudges, nudge];
  await changeTurn(task, turn, { ...newPrompt(), restarted: false, nudging: true, nudges });
  for (const row of await openEntries(task.tx, task.id)) await cutOff(task, row);
  if (nudge !== "length") return;
  const text = "The model's reply reached its limit of length, so it was told to go on.";
  await addNotice(task, "info", text, `length:${turn.id}`);
}

function newPrompt(): Partial<TurnRow> {
  return { promptId: newId(), started: false, activeAt: new Date(), silent: false, lastRequest: null, retryAt: null };
}

/** Ends a turn that a restart cut off and that was to be cancelled anyway. The agent may have had its messages. */
export async function abandonTurn(task: LockedTask, turn: TurnRow): Promise<void> {
  for (const row of await openEntries(task.tx, task.id)) {
    if (row.turnId === turn.id) await markMessage(task, row, { repeated: true });
  }
  await endTurn(task, turn, { outcome: "interrupted", reason: null, changed: false });
}

export async function endTurn(
  task: LockedTask,
  turn: TurnRow,
  end: { outcome: TurnOutcome; reason: string | null; changed: boolean; retryAt?: Date },
  at = new Date(),
): Promise<void> {
  const spoke = end.outcome === "completed" || end.outcome === "cut_short";
  const summary = spoke ? await closingMessageOf(task.tx, turn) : null;
  const endedAt = at > turn.startedAt ? at : turn.startedAt;
  await note(task, turn, { ...end, retryAt: end.retryAt ?? null, summary, endedAt, state: "ended", silent: false });
  task.announce({ type: "turn.ended", number: turn.number, outcome: end.outcome });
  // What the agent never received goes with the redirect that ended its turn.
  const redirected = end.outcome === "interrupted" && !turn.interruptWanted;
  for (const row of await openEntries(task.tx, task.id)) {
    if (row.turnId !== turn.id) await cutOff(task, row);
    else if (redirected) await changeEntry(task, row, { turnId: null });
    else await markMessage(task, row, { delivery: "withdrawn" });
  }
  if (end.outcome === "failed") await addNotice(task, "error", `The turn failed: ${end.reason}`);
  else if (end.outcome === "cut_short") await addNotice(task, "warning", `The turn was cut short: ${end.reason}`);
  else if (turn.interruptWanted) await addNotice(task, "info", "The turn was interrupted.");
}

export async function markMessage(
  task: LockedTask,
  row: EntryRow,
  mark: { delivery?: Delivery; repeated?: boolean },
): Promise<void> {
  if (row.detail.kind === "message") await changeEntry(task, row, { detail: { ...row.detail, ...mark } });
}

/** Closes a tool call or a question that nothing will finish now. */
export async function cutOff(task: LockedTask, row: EntryRow): Promise<void> {
  const { detail } = row;
  if (detail.kind === "question" || detail.kind === "permission")
    await changeEntry(task, row, { detail: { ...detail, open: false } });
  if (detail.kind !== "tool") return;
  await changeEntry(task, row, { detail: { ...detail, tool: { ...detail.tool, status: "interrupted" } } });
}

/** For a task that will have no more turns. */
export async function closeThread(task: LockedTask): Promise<void> {
  const turn = await openTurn(task.tx, task.id);
  if (turn) task.announce({ type: "turn.ended", number: turn.number, outcome: "interrupted" });
  await task.tx
    .update(turns)
    .set({
      state: "concluded",
      retryAt: null,
      outcome: sql`coalesce(${turns.outcome}, 'interrupted')`,
      endedAt: sql`coalesce(${turns.endedAt}, ${new Date().toISOString()})`,
    })
    .where(and(eq(turns.taskId, task.id), or(ne(turns.state, "concluded"), isNotNull(turns.retryAt))));
  for (const row of await openEntries(task.tx, task.id)) {
    await markMessage(task, row, { delivery: "withdrawn" });
    await cutOff(task, row);
  }
}
