import type { IncomingMessage } from "node:http";
import { finished } from "node:stream/promises";
import { TurnEdge } from "@deskhand/protocol/link";
import type { Db } from "../../base/db/db.ts";
import { notFound } from "../../base/errors.ts";
import type { Caller } from "../../base/outward.ts";
import { atMost } from "../../base/patience.ts";
import { assertCurrent } from "../../work/aggregate/epoch.ts";
import { lastTurn } from "../../work/turns/queries.ts";
import type { Keeping } from "./keeping.ts";
import { afterTurn, beforeTurn } from "./moments.ts";

export interface TurnEdges {
  /** Serves `checkpointPaths.turns`. `path` is what follows that. */
  serve(caller: Caller, path: string, request: IncomingMessage): Promise<void>;
  /** Resolves once the files that a turn begins from have been read, so that the agent may be told to change them. */
  startSaved(taskId: string): Promise<void>;
}

/** After this the turn goes on, and has no checkpoint from before it. */
const HOLD_MS = 60_000;

export function createTurnEdges(db: Db, { keep, kept }: Pick<Keeping, "keep" | "kept">): TurnEdges {
  const holds = new Map<string, { over: Promise<void>; isBroken: boolean }>();

  return {
    async startSaved(taskId) {
      const hold = holds.get(taskId);
      if (!hold) return;
      await atMost(HOLD_MS, hold.over);
      if (holds.get(taskId) !== hold) return;
      hold.isBroken = true;
      holds.delete(taskId);
    },

    async serve(caller, path, request) {
      const { taskId } = caller;
      const [edge, promptId] = path.split("/");
      if (!TurnEdge.safeParse(edge).success) throw notFound("path", path.slice(0, 200));
      const saved = finished(request.resume()).then(
        () => lastTurn(db, taskId),
        () => undefined,
      );
      const release = () => void (holds.get(taskId) === hold && holds.delete(taskId));
      const hold = { over: saved.then(release, release), isBroken: false };
      if (edge === "before") holds.set(taskId, hold);

      const turn = await saved;
      if (!turn || turn.promptId !== promptId) return;
      await assertCurrent(db, caller);
      if (edge === "after") return void (await keep(taskId, afterTurn(turn.number)));
      // A turn is prompted again after a restart, and to make it go on. It began only once.
      const isLate = hold.isBroken || turn.answered || (await kept(taskId)).has(beforeTurn(turn.number));
      if (!isLate) await keep(taskId, beforeTurn(turn.number));
    },
  };
}
