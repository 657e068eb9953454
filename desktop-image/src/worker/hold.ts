import type { Unsaved } from "@deskhand/protocol";
import pLimit from "p-limit";
import type { Agent } from "./agent/agent.ts";
import type { Checkpointer } from "./checkpoints/checkpointer.ts";
import type { Saving } from "./saving.ts";
import type { Workspace } from "./workspace/workspace.ts";

/** Keeps a sandbox still while the server rewinds its task. */
export interface Hold {
  begin(): Promise<Unsaved | null>;
  /** One that fails stays held, so that half-restored work is never saved. */
  release(rewound: boolean): Promise<void>;
  /** Saves, unless held: the server may have a checkpoint and a branch by now that the volume is behind. */
  save(): Promise<Unsaved | null>;
}

interface Dependencies {
  agent: Pick<Agent, "suspend" | "resume"> | null;
  saving: Pick<Saving, "save">;
  workspace: Pick<Workspace, "goBack" | "prepare" | "reportDamage">;
  checkpointer: Pick<Checkpointer, "goBack" | "hold" | "restore">;
}

export function createHold({ agent, saving, workspace, checkpointer }: Dependencies): Hold {
  const oneAtATime = pLimit(1);
  let held: { unsaved: Unsaved | null } | undefined;
  return {
    save: () => oneAtATime(async () => (held ? held.unsaved : saving.save())),

    begin: () =>
      oneAtATime(async () => {
        await agent?.suspend();
        held = undefined;
        checkpointer.hold(false);
        held = { unsaved: await saving.save() };
        checkpointer.hold(true);
        return held.unsaved;
      }),

    release: (rewound) =>
      oneAtATime(async () => {
        if (held && rewound) {
          if (workspace.reportDamage()) await workspace.prepare(checkpointer.restore);
          await workspace.goBack(checkpointer.goBack);
        }
        held = undefined;
        checkpointer.hold(false);
        agent?.resume();
      }),
  };
}
