import type { Entry, PermissionDecision } from "@deskhand/protocol";
import { and, eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { conflict, notFound } from "../../base/errors.ts";
import type { LockedTask } from "../../work/aggregate/lock.ts";
import { record } from "../../work/audit/record.ts";
import { changeEntry, openEntries, toEntry } from "../../work/threads/entries.ts";
import { entries } from "../../work/threads/tables.ts";

export async function openPermission(db: Db, taskId: string): Promise<Entry | null> {
  const row = (await openEntries(db, taskId)).find(({ detail }) => detail.kind === "permission" && !detail.decision);
  return row ? toEntry(row) : null;
}

/** Records the decision, which the turn's driver then delivers. It names its request, so it can reach no other. */
export async function decidePermission(
  task: LockedTask,
  { seq, decision }: { seq: number; decision: PermissionDecision },
): Promise<Entry> {
  const [row] = await task.tx
    .select()
    .from(entries)
    .where(and(eq(entries.taskId, task.id), eq(entries.seq, seq)));
  if (row?.detail.kind !== "permission") throw notFound("request", String(seq));
  if (row.detail.decision === decision) return toEntry(row);
  if (row.detail.decision) throw conflict("already_decided", "That request has already been answered.");
  if (!row.detail.open) throw conflict("request_withdrawn", "The agent is no longer waiting on that request.");
  const detail = { ...row.detail, decision, by: task.unit.by.person };
  await changeEntry(task, row, { detail });
  task.changed();
  const text = `${decision === "deny" ? "Denied" : "Allowed"} the command at ${seq} in the thread${decision === "allow_turn" ? ", and the rest of its turn" : ""}.`;
  await record(task.unit, "permission.decide", text, { task: task.id });
  return toEntry({ ...row, detail, revision: row.revision + 1 });
}
