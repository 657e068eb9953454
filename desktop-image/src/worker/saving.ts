import type { Unsaved } from "@deskhand/protocol";
import { ignore, reasonOf } from "../shared/failures.ts";
import type { Checkpointer } from "./checkpoints/checkpointer.ts";
import type { Sync } from "./files/sync.ts";
import type { Emit, LinkWatch } from "./link/keeper.ts";
import { acrossOutages } from "./link/outages.ts";
import type { Workspace } from "./workspace/workspace.ts";

export interface Saving {
  /** At the end of a turn: waits out a cut link, and turns a lasting failure into a notice. */
  settle(promptId: string): Promise<{ changed: boolean }>;
  /** For the orchestrator's call, which must fail if the checkpoint or an output does. Returns what a checkpoint has no room for. */
  save(): Promise<Unsaved | null>;
}

interface Dependencies {
  workspace: Pick<Workspace, "publish">;
  checkpointer: Pick<Checkpointer, "save" | "saveAfter">;
  sync: Pick<Sync, "outputs">;
  link: LinkWatch;
  emit: Emit;
}

export function createSaving({ workspace, checkpointer, sync, link, emit }: Dependencies): Saving {
  function warn(what: string, error: unknown): void {
    emit({ type: "notice", level: "warning", text: `${what}: ${reasonOf(error)}` });
  }

  const named = new Set<string>();
  function nameSkipped({ skipped }: { skipped: string[] }): void {
    const fresh = skipped.filter((path) => !named.has(path));
    for (const path of fresh) named.add(path);
    if (fresh.length > 0)
      warn("These outputs are not ordinary files or folders, and were not stored", fresh.join(", "));
  }

  function notPushed(error: unknown): { changed: boolean } {
    warn("The commits could not be pushed, and will be tried again after the next turn", error);
    // Work that could not be compared may exist, and should be looked at.
    return { changed: true };
  }

  return {
    async settle(promptId) {
      const published = await acrossOutages(link, () => workspace.publish()).catch(notPushed);
      await acrossOutages(link, sync.outputs).then(nameSkipped, (error) =>
        warn("The outputs were not all stored", error),
      );
      await acrossOutages(link, () => checkpointer.saveAfter(promptId)).catch((error) =>
        warn("The checkpoint could not be saved", error),
      );
      return published;
    },

    async save() {
      await workspace.publish().catch(notPushed);
      const outputs = sync.outputs();
      await outputs.catch(ignore);
      const unsaved = await checkpointer.save();
      await outputs;
      return unsaved;
    },
  };
}
