import type { Db } from "../../base/db/db.ts";
import type { Transact, Unit } from "../../base/db/transact.ts";
import { lockTask, want } from "../sandboxes/store.ts";
import { addMessage, addNotice } from "../threads/entries.ts";
import { lastTurn } from "./queries.ts";
import { changeTurn, RETRY_KEY } from "./store.ts";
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
  await transact(async (unit) => {
    await lockTask(unit.tx, taskId);
    const turn = await lastTurn(unit.tx, taskId);
    if (!turn || retryOf(turn)?.getTime() !== due.getTime()) return;
    await changeTurn(unit, turn, { retryAt: null });
    await addMessage(unit, taskId, { author: "deskhand", mode: "redirect", text: TRY_AGAIN, key: RETRY_KEY + turn.id });
    await want(unit, taskId, "running");
  });
  return undefined;
}

/** A task that a person has halted does not start again by itself. Expects the task's lock. */
export async function callOffRetry(unit: Unit, taskId: string): Promise<void> {
  const turn = await lastTurn(unit.tx, taskId);
  if (!turn?.retryAt || turn.state === "open") return;
  await changeTurn(unit, turn, { retryAt: null, reason: faultOf(turn) ?? turn.reason });
  await addNotice(unit, taskId, "info", "The task will not try again by itself. Send a message to go on.");
}
