import type { Db } from "../../base/db/db.ts";
import type { Transact } from "../../base/events/transact.ts";
import { type LockedTask, withTask } from "../aggregate/lock.ts";
import { want } from "../aggregate/sandbox.ts";
import { addMessage, addNotice } from "../threads/entries.ts";
import { lastTurn } from "./queries.ts";
import { dropRetry, RETRY_KEY } from "./store.ts";
import type { TurnRow } from "./tables.ts";
import { faultOf } from "./witness.ts";

const TRY_AGAIN =
  "The model provider was failing, which ended your last turn. Carry on with what you were asked to do.";

const retryOf = (turn: TurnRow | undefined) => (turn?.state === "concluded" ? turn.retryAt : null);

/** Once it is time, takes up a turn that an outage ended. Until then, returns how long is left. */
export async function retryTurn(
  { db, transact }: { db: Db; transact: Transact },
  taskId: string,
): Promise<number | undefined> {
  const due = retryOf(await lastTurn(db, taskId));
  if (!due) return undefined;
  if (due.getTime() > Date.now()) return due.getTime() - Date.now();
  await withTask(transact, taskId, async (task) => {
    const turn = await lastTurn(task.tx, task.id);
    if (!turn || retryOf(turn)?.getTime() !== due.getTime()) return;
    await dropRetry(task, turn);
    await addMessage(task, { author: "deskhand", mode: "redirect", text: TRY_AGAIN, key: RETRY_KEY + turn.id });
    await want(task, "running");
  });
  return undefined;
}

/** A task that a person has halted does not start again by itself. */
export async function callOffRetry(task: LockedTask): Promise<void> {
  const turn = await lastTurn(task.tx, task.id);
  if (!turn?.retryAt || turn.state === "open") return;
  await dropRetry(task, turn, faultOf(turn));
  await addNotice(task, "info", "The task will not try again by itself. Send a message to go on.");
}
