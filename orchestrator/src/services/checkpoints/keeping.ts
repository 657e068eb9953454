import type { Manifest } from "@deskhand/protocol/link";
import type { Db } from "../../base/db/db.ts";
import { conflict } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { WithLock } from "../../base/locks.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { type Contents, contentsIn } from "./contents.ts";
import { type Mirrors, pinBases } from "./pins.ts";
import type { Store } from "./store.ts";

export type Change = (manifest: Manifest, contents: Contents) => Promise<Manifest>;

/** The server's own dealings with checkpoints. A name is of small letters, digits and hyphens. */
export interface Keeping {
  /** Keeps the newest checkpoint under a name, in place of any that had it. False if there is no checkpoint. */
  keep(taskId: string, name: string): Promise<boolean>;
  kept(taskId: string): Promise<Set<string>>;
  read(taskId: string, name: string): Promise<Manifest | null>;
  drop(taskId: string, name: string): Promise<void>;
  /** Makes a kept checkpoint the newest again, and leaves it kept. False if none has the name. */
  revive(taskId: string, name: string, change?: Change): Promise<boolean>;
  /** Gives a task of the same project, which need not exist yet, the other's newest checkpoint or else a kept one. */
  copy(fromTask: string, toTask: string, name?: string): Promise<void>;
  /** Follows the newest checkpoint with a changed one. It asks nothing of the database. */
  rewrite(taskId: string, change: Change): Promise<void>;
}

interface Needs {
  db: Db;
  bus: Bus;
  git: Mirrors;
  storeOf(taskId: string): Store;
  withLock: WithLock;
  /** The store has changed by other means than an upload. */
  forget(taskId: string): void;
}

export function createKeeping({ db, bus, git, storeOf, withLock, forget }: Needs): Keeping {
  async function read(taskId: string, name: string): Promise<Manifest | null> {
    const store = storeOf(taskId);
    const mark = (await store.kept()).get(name);
    return mark === undefined ? null : store.readKept(mark);
  }

  async function follow(store: Store, manifest: Manifest): Promise<void> {
    const commit = await store.stage(Buffer.from(JSON.stringify(manifest)));
    await commit();
  }

  async function adopt(manifest: Manifest, fromTask: string, taskId: string): Promise<void> {
    const { projectId } = await findTask(db, fromTask);
    await pinBases({ db, git }, { taskId, projectId }, manifest, new Set());
    const store = storeOf(taskId);
    await store.gather(manifest, fromTask);
    await follow(store, manifest);
    forget(taskId);
    bus.publish({ type: "changed", topic: "changes", id: taskId });
  }

  return {
    read,
    keep: (taskId, name) => withLock(taskId, () => storeOf(taskId).keep(name)),
    kept: async (taskId) => new Set((await storeOf(taskId).kept()).keys()),
    drop: (taskId, name) => withLock(taskId, () => storeOf(taskId).drop(name)),

    revive: (taskId, name, change) =>
      withLock(taskId, async () => {
        const kept = await read(taskId, name);
        if (kept) await adopt((await change?.(kept, contentsIn(storeOf(taskId)))) ?? kept, taskId, taskId);
        return kept !== null;
      }),

    async copy(fromTask, toTask, name) {
      const [first = "", second = ""] = [fromTask, toTask].sort();
      if (first === second) return;
      await withLock(first, () =>
        withLock(second, async () => {
          const manifest = await (name ? read(fromTask, name) : storeOf(fromTask).latest());
          if (manifest) await adopt(manifest, fromTask, toTask);
          else if (name) throw conflict("no_checkpoint", "That checkpoint was given up just now. Choose a later turn.");
        }),
      );
    },

    rewrite: (taskId, change) =>
      withLock(taskId, async () => {
        const store = storeOf(taskId);
        const manifest = await store.latest();
        if (manifest) await follow(store, await change(manifest, contentsIn(store)));
      }),
  };
}
