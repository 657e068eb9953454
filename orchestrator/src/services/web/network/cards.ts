import { type AskedHost, describeHosts, type WebDecision } from "@deskhand/protocol";
import { and, eq } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import type { Destination } from "../../../base/egress/address.ts";
import type { Unit } from "../../../base/events/transact.ts";
import { newId } from "../../../base/ids.ts";
import type { LockedTask } from "../../../work/aggregate/lock.ts";
import { addEntry, changeEntry } from "../../../work/threads/entries.ts";
import { type EntryRow, entries } from "../../../work/threads/tables.ts";
import { openTurn } from "../../../work/turns/queries.ts";
import { labelOf } from "./allowlist.ts";
import { isHost, pendingOf } from "./queries.ts";
import { Refusal } from "./refusal.ts";
import { type WebHostRow, webHosts } from "./tables.ts";

export const MAX_PENDING = 40;
const TOGETHER_MS = 15_000;

/** Records that a request is held, on the card that its host already has, the last one, or a new one. */
export async function ask(task: LockedTask, destination: Destination): Promise<void> {
  const { unit, id: taskId } = task;
  const host = labelOf(destination);
  const pending = await pendingOf(unit.tx, taskId);
  let card = pending.find((row) => row.host === host)?.card;
  if (card === undefined) {
    if (pending.length >= MAX_PENDING) throw new Refusal("too_many", destination);
    card = await putOnCard(task, host, pending.at(-1)?.card);
  }
  const asked = {
    card,
    port: destination.port,
    held: true,
    turnId: (await openTurn(unit.tx, taskId))?.id ?? null,
    lastAt: new Date(),
  };
  await unit.tx
    .insert(webHosts)
    .values({ taskId, host, ...asked })
    .onConflictDoUpdate({ target: [webHosts.taskId, webHosts.host], set: asked });
  announce(unit, taskId);
}

export async function answer(
  task: LockedTask,
  { taskId, host, card }: WebHostRow,
  decision: WebDecision,
): Promise<void> {
  const { unit } = task;
  await unit.tx.update(webHosts).set({ card: null, held: false, turnId: null }).where(isHost(taskId, host));
  const found = await findCard(unit.tx, taskId, card);
  const hosts = found?.hosts.map((each) => (each.host === host ? { host, decision, by: unit.by.person } : each));
  if (found && hosts) await changeEntry(task, found.row, contentOf(hosts));
  announce(unit, taskId);
}

export function announce(unit: Unit, taskId: string): void {
  unit.publish({ type: "task", taskId });
  unit.publish({ type: "changed", topic: "network", id: taskId });
}

async function putOnCard(task: LockedTask, host: string, lastCard: number | null = null): Promise<number> {
  const added = { host, decision: null };
  const last = await findCard(task.tx, task.id, lastCard);
  if (last?.hosts.every(({ decision }) => decision === null)) {
    const nothingSince = last.row.seq === (await task.read()).lastSeq;
    if (nothingSince || Date.now() - last.row.createdAt.getTime() < TOGETHER_MS) {
      await changeEntry(task, last.row, contentOf([...last.hosts, added]));
      return last.row.seq;
    }
  }
  const { text, detail } = contentOf([added]);
  return (await addEntry(task, `web:${newId()}`, text, detail)).seq;
}

async function findCard(db: Db, taskId: string, seq: number | null) {
  if (seq === null) return undefined;
  const [row] = await db
    .select()
    .from(entries)
    .where(and(eq(entries.taskId, taskId), eq(entries.seq, seq)));
  return row?.detail.kind === "web" ? { row, hosts: row.detail.hosts } : undefined;
}

function contentOf(hosts: AskedHost[]): Pick<EntryRow, "text" | "detail"> {
  const text = `The sandbox asked to reach ${describeHosts(hosts.map(({ host }) => host))}.`;
  return { text, detail: { kind: "web", hosts } };
}
