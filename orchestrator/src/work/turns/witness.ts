import { CUSTOM_AGENT } from "@deskhand/protocol";
import type { Transact } from "../../base/events/transact.ts";
import { withTask } from "../aggregate/lock.ts";
import { openTurn } from "./queries.ts";
import { recordSighting } from "./store.ts";
import type { TurnRow } from "./tables.ts";

/** How a request to the model stands, as the gateway saw it. Each `text` is for a person. */
export type Sighting =
  /** `asked`: its reply has not ended. The others are how a whole reply ended. */
  | { state: "asked" | "calls" | "stop" | "length" }
  /** `refused` will not pass. `garbled` was the model's own slip, which it may not make again. */
  | { state: "refused" | "garbled"; text: string }
  /** A fault that may pass, while the gateway keeps trying and once it has stopped. */
  | { state: "failing" | "given_up"; text: string; notBefore: number };

/** `side`: the request offered no tools, as one for a title or a summary does. */
export type Sighted = Sighting & {
  side: boolean;
  /** What this failing side request hides: how the work stood, and stands again if it passes. */
  work?: Sighted;
};

export type Witness = (turn: Pick<TurnRow, "taskId" | "promptId">, sighted: Sighted) => Promise<void>;

export function faultOf({ lastRequest }: TurnRow): string | undefined {
  return lastRequest && "text" in lastRequest ? lastRequest.text : undefined;
}

/**
 * The last working request tells how a turn stands. A side request counts only where there has been no other, or
 * where it fails with the work unfinished, as when the agent could not compact its conversation.
 */
function supersedes(next: Sighted, last: Sighted | null): boolean {
  if (!next.side || last === null || last.side) return true;
  return "text" in next && (last.state === "calls" || last.state === "refused");
}

function standingAfter(next: Sighted, last: Sighted | null): Sighted {
  const work = next.side && (last?.side ? last.work : last);
  if (!work) return next;
  return "text" in next ? { ...next, work } : work;
}

/** Keeps what the gateway saw with the turn, while that prompt of it is open. */
export function createWitness(transact: Transact): Witness {
  return ({ taskId, promptId }, sighted) =>
    withTask(transact, taskId, async (task) => {
      const turn = await openTurn(task.tx, taskId);
      if (turn?.promptId !== promptId || !supersedes(sighted, turn.lastRequest)) return;
      const retryAt = sighted.state === "failing" ? new Date(sighted.notBefore) : null;
      // A custom agent may describe its tools in words, and then never offers any.
      const isWork = !sighted.side || (await task.read()).agent === CUSTOM_AGENT;
      const answered = turn.answered || (isWork && ["calls", "stop", "length"].includes(sighted.state));
      await recordSighting(task, turn, { lastRequest: standingAfter(sighted, turn.lastRequest), answered, retryAt });
    });
}
