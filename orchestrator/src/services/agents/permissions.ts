import type { Entry, PermissionDecision } from "@deskhand/protocol";
import { and, eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import type { Unit } from "../../base/db/transact.ts";
import { conflict, notFound } from "../../base/errors.ts";
import { lockTask } from "../../work/sandboxes/store.ts";
import { changeEntry, openEntries, toEntry } from "../../work/threads/entries.ts";
import { entries } from "../../work/threads/tables.ts";

export async function openPermission(db: Db, taskId: string): Promise<Entry | null> {
  const row = (await openEntries(db, taskId)).find(({ detail }) => detail.kind === "permission" && !detail.decision);
  return row ? toEntry(row) : null;
}

/** Records the decision, which the turn's driver then delivers. It names its request, so it can reach no other. */
export async function decidePermission(
  unit: Unit,
  taskId: string,
  { seq, decision }: { seq: number; decision: PermissionDecision },
): Promise<Entry> {
  await lockTask(unit.tx, taskId);
  const [row] = await unit.tx
    .select()
    .from(entries)
    .where(and(eq(entries.taskId, taskId), eq(entries.seq, seq)));
  if (row?.detail.kind !== "permission") throw notFound("request", String(seq));
  if (row.detail.decision === decision) return toEntry(row);
  if (row.detail.decision) throw conflict("already_decided", "That request has already been answered.");
  if (!row.detail.open) throw conflict("request_withdrawn", "The agent is no longer waiting on that request.");
  const detail = { ...row.detail, decision };
  await changeEntry(unit, row, { detail });
  unit.publish({ type: "task", taskId });
  return toEntry({ ...row, detail, revision: row.revision + 1 });
}
