import type { SavedRepository } from "@deskhand/protocol/link";
import { LRUCache } from "lru-cache";
import type { Checkpoints } from "../../services/checkpoints/checkpoints.ts";
import { afterTurn, beforeTurn } from "../../services/checkpoints/moments.ts";
import type { TurnRow } from "../../work/turns/tables.ts";

/** A kept checkpoint, by its mark, and the turn whose work led to it from the state before. */
export interface Step {
  mark: string;
  by: TurnRow | null;
}

/**
 * The kept states of these turns, in order. A turn that is open, or that a restart ended, has no state after it: the
 * next one serves, and `rest` is the turn that has done whatever follows the last.
 */
export function stepsOf(turns: TurnRow[], kept: Map<string, string>): { steps: Step[]; rest: TurnRow | null } {
  const steps: Step[] = [];
  let by: TurnRow | null = null;
  for (const turn of turns) {
    const before = kept.get(beforeTurn(turn.number));
    const after = turn.state === "open" ? undefined : kept.get(afterTurn(turn.number));
    if (before) steps.push({ mark: before, by });
    by = before ? turn : null;
    if (!after) continue;
    steps.push({ mark: after, by });
    by = null;
  }
  return { steps, rest: by };
}

type ReadState = (mark: string) => Promise<SavedRepository[]>;

const MAX_REMEMBERED_FILES = 100_000;

/** A kept checkpoint never changes, and each file of a diff asks for the same ones. */
export function createStateReader(checkpoints: Pick<Checkpoints, "storeOf">): (taskId: string) => ReadState {
  const cache = new LRUCache<string, SavedRepository[]>({
    maxSize: MAX_REMEMBERED_FILES,
    sizeCalculation: (all) =>
      all.reduce((sum, { files, deleted, staged }) => sum + files.length + deleted.length + staged.length, 10),
  });
  return (taskId) => {
    const store = checkpoints.storeOf(taskId);
    return async (mark) => {
      const repositories = cache.get(mark) ?? (await store.readKept(mark)).repositories;
      cache.set(mark, repositories);
      return repositories;
    };
  };
}
