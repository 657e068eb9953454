import { plural } from "@deskhand/protocol";
import { type DeskEvent, JournalLine, lineBatches } from "@deskhand/protocol/link";
import type { Db } from "../../base/db/db.ts";
import { storableStrings } from "../../base/db/text.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Transact } from "../../base/events/transact.ts";
import type { Log } from "../../base/log.ts";
import type { Caller } from "../../base/outward.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { type LockedTask, lockFor } from "../../work/aggregate/lock.ts";
import { changeSandbox, markJournal } from "../../work/aggregate/sandbox.ts";
import { recordAction, recordChecklist } from "../../work/aggregate/task.ts";
import type { Link } from "../../work/sandboxes/link.ts";
import { findSandbox } from "../../work/sandboxes/queries.ts";
import { sandboxChangeOf } from "../../work/sandboxes/reports.ts";
import { onServerClock } from "../../work/sandboxes/skew.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { addEntry, addNotice, changeEntry, findEntry, openEntries } from "../../work/threads/entries.ts";
import type { Detail } from "../../work/threads/tables.ts";
import { isBlank, openTurn } from "../../work/turns/queries.ts";
import { cutOff, endTurn, markHeard, markMessage, nudgeTurn, startTurn } from "../../work/turns/store.ts";
import { judge } from "../../work/turns/verdict.ts";
import { createTextWriter, DESK_KEY_PREFIX, isStreamed, type TextWriter } from "./journal-text.ts";

interface Dependencies {
  db: Db;
  bus: Bus;
  transact: Transact;
  log: Log;
  settings: Pick<Settings, "modelRetryDelays" | "silenceSeconds">;
}

/** Stores a sandbox's events from where the last link left off, each exactly once, until the link closes. */
export async function followJournal(
  { db, bus, transact, log, settings }: Dependencies,
  link: Link,
  caller: Caller,
  journalId: string,
): Promise<void> {
  const { taskId } = caller;
  const retryDelaysMs = settings.modelRetryDelays.map((seconds) => seconds * 1000);
  const stored = await findSandbox(db, taskId);
  const { createdAt } = await findTask(db, taskId);
  let after = stored.journalId === journalId ? stored.journalNumber : 0;
  const text = createTextWriter({ db, bus, settings }, caller);
  for await (const batch of lineBatches(link.stream("journal", { id: journalId, after }))) {
    const lines = batch.map(parseLine).filter((line) => line !== undefined);
    if (lines.length < batch.length) log.warn({ taskId }, "A sandbox sent a malformed event, which is left out");
    const fresh: JournalLine[] = [];
    for (const line of lines) {
      if (line.number <= after) continue;
      if (line.number > after + 1) fresh.push({ ...line, event: gapOf(line.number - after - 1) });
      after = line.number;
      const [last, { event }] = [fresh.at(-1)?.event, line];
      if (last?.type === "text" && event.type === "text" && last.key === event.key) last.delta += event.delta;
      else fresh.push(line);
    }
    const only = fresh.length === 1 ? fresh[0]?.event : undefined;
    if (only?.type === "text" && (await text.writeAlone(only, after))) continue;
    await transact(async (unit) => {
      const task = await lockFor(unit, caller);
      for (const line of fresh) await apply(task, line, timeOf(link, line, createdAt), text, retryDelaysMs);
      await markJournal(task, journalId, after);
    });
  }
}

/** The journal drops its oldest events when it is full, and the numbers of the rest show how many. */
function gapOf(lost: number): DeskEvent {
  const what = plural(lost, "event from the sandbox was", "events from the sandbox were");
  const text = `Part of the thread is missing here: ${what} lost, most likely because its journal filled while the server could not read it. Files and commits are not affected.`;
  return { type: "notice", level: "warning", text };
}

/** A line may be stored long after it happened. Its time is untrusted, so it is held within the task's life. */
function timeOf(link: Link, { at = Number.POSITIVE_INFINITY }: JournalLine, earliest: Date): Date {
  return new Date(Math.min(Math.max(onServerClock(link, at), earliest.getTime()), Date.now()));
}

function parseLine(text: string): JournalLine | undefined {
  try {
    return JournalLine.parse(JSON.parse(text, storableStrings));
  } catch {
    return undefined;
  }
}

async function apply(
  task: LockedTask,
  { attempt, event }: JournalLine,
  at: Date,
  text: TextWriter,
  retryDelaysMs: number[],
): Promise<void> {
  switch (event.type) {
    case "text":
    case "tool":
    case "question":
    case "permission":
    case "answered":
      return applyToThread(task, event, at, text);
    case "notice":
      return addNotice(task, event.level, event.text, undefined, at);
    case "checklist":
      return recordChecklist(task, event.checklist, event.text);
    case "turn_started":
    case "turn_ended": {
      if (event.type === "turn_ended") await text.finish(task);
      const turn = await openTurn(task.tx, task.id);
      if (turn?.promptId !== event.promptId) return;
      if (event.type === "turn_started") return startTurn(task, turn);
      // A task that a person has halted meanwhile does not start again by itself.
      const delaysMs = task.sandbox.wanted === "running" ? retryDelaysMs : [];
      const standing = { ...turn, blank: await isBlank(task.tx, turn) };
      const verdict = judge({ outcome: event.outcome, reason: event.reason }, standing, delaysMs, Date.now());
      if ("nudge" in verdict) await nudgeTurn(task, turn, verdict.nudge);
      else await endTurn(task, turn, { ...verdict, changed: event.changed }, at);
    }
  }
  const { sandbox } = task;
  const change = attempt === sandbox.attempt ? sandboxChangeOf(sandbox, event, new Date()) : null;
  if (!change) return;
  await changeSandbox(task, change);
  if (event.type === "startup" && event.run.state === "failed") {
    const status = event.run.exitCode === null ? "" : ` with status ${event.run.exitCode}`;
    await addNotice(task, "error", `The startup script failed${status}.`, undefined, at);
  }
}

async function applyToThread(
  task: LockedTask,
  event: Extract<DeskEvent, { key: string }>,
  at: Date,
  writer: TextWriter,
): Promise<void> {
  const turn = await openTurn(task.tx, task.id);
  const inTurn = turn !== undefined;
  if (inTurn) await markHeard(task, turn);
  if (event.type === "text") return writer.write(task, event, at);

  const key = DESK_KEY_PREFIX + event.key;
  const row = await findEntry(task.tx, task.id, key);
  if (row && isStreamed(row)) return;
  if (event.type === "tool") {
    // Outside a turn, nothing would ever close it.
    const status = event.tool.status === "running" && !inTurn ? "interrupted" : event.tool.status;
    const text = `${event.tool.title}\n${event.output}`;
    const detail: Detail = { kind: "tool", tool: { ...event.tool, status } };
    if (row) await changeEntry(task, row, { text, detail });
    else await addEntry(task, key, text, detail, at);
    if (row?.detail.kind === "tool" && row.detail.tool.title === event.tool.title) return;
    return recordAction(task, event.tool.title);
  }
  task.changed();
  if (event.type === "question") {
    if (!row) await addEntry(task, key, event.text, { kind: "question", options: event.options, open: inTurn }, at);
    return;
  }
  if (event.type === "permission") {
    if (!row) await addEntry(task, key, event.text, { kind: "permission", decision: null, open: inTurn }, at);
    return;
  }
  if (row) await cutOff(task, row);
  const message = (await openEntries(task.tx, task.id)).find(({ id }) => id === event.messageId);
  if (message) await markMessage(task, message, { delivery: "delivered" });
}
