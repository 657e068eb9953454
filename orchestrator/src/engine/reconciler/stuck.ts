import type { Db } from "../../base/db/db.ts";
import { messageOf } from "../../base/errors.ts";
import type { Transact } from "../../base/events/transact.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { addNotice } from "../../work/threads/entries.ts";
import { lastTurn } from "../../work/turns/queries.ts";

const PATIENCE_MS = 60_000;

/** Most failures to conclude a turn pass at the next try. One that lasts is said in the thread, once. */
export async function sayIfStuck(
  { db, transact }: { db: Db; transact: Transact },
  taskId: string,
  error: unknown,
): Promise<void> {
  const turn = await lastTurn(db, taskId);
  if (turn?.state !== "ended" || Date.now() - turn.activeAt.getTime() < PATIENCE_MS) return;
  const text = `The turn has ended, but the task cannot move on, and new messages wait. Deskhand keeps trying. The cause: ${messageOf(error)}`;
  await withTask(transact, taskId, (task) => addNotice(task, "error", text, `stuck:${turn.id}`));
}
