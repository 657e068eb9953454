import { createHash } from "node:crypto";
import { mkdir, readFile, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { namesIn } from "../../services/checkpoints/disk-shelves.ts";
import type { Git } from "../../services/git/context/git.ts";
import { type Objects, openObjects } from "./objects.ts";

/** A commit that is in no mirror, and the commit of the agent's that it stands on. */
const Snapshot = z.object({ commit: z.string().nullable(), parent: z.string().nullable() });
export type Snapshot = z.infer<typeof Snapshot>;

export type Build = (objects: Objects, scratch: string) => Promise<Snapshot>;

/**
 * Commits made only to be compared, such as one of a task's uncommitted work. Other tasks can read a mirror,
 * so each has an object folder of its own among the task's checkpoints. One caller at a time makes them.
 */
export interface Snapshots {
  /** The mirror with every snapshot, for reading. New objects go to `draft`, if that is given. */
  all(draft?: string): Promise<Objects>;
  /** Makes a snapshot, unless there is one for the same `inputs`. `build` sees the mirror and the snapshot `over`. */
  make(inputs: unknown, build: Build, over?: string): Promise<Snapshot>;
}

/** A page may still be reading the ones before the newest. */
const KEPT = 4;
const DRAFT = "draft";

/** `kept` is a commit that must outlive the others. */
export function openSnapshots(git: Git, repositoryId: string, root: string, kept: string | null): Snapshots {
  async function list(): Promise<{ folder: string; snapshot: Snapshot; usedAt: number }[]> {
    const names = (await namesIn(root)).filter((name) => name !== DRAFT);
    const found = await Promise.all(
      names.map(async (name) => {
        const folder = join(root, name);
        try {
          const snapshot = Snapshot.parse(JSON.parse(await readFile(join(folder, "snapshot.json"), "utf8")));
          return [{ folder, snapshot, usedAt: (await stat(folder)).mtimeMs }];
        } catch {
          // A power cut left it unfinished, or it is being removed.
          await rm(folder, { recursive: true, force: true });
          return [];
        }
      }),
    );
    return found.flat().sort((a, b) => b.usedAt - a.usedAt);
  }

  return {
    async all(draft) {
      const folders = (await list()).map(({ folder }) => folder);
      return openObjects(git, repositoryId, draft ? [draft, ...folders] : folders);
    },

    async make(inputs, build, over) {
      const folder = join(root, createHash("sha256").update(JSON.stringify(inputs)).digest("hex"));
      const existing = await list();
      const same = existing.find((one) => one.folder === folder);
      if (same) {
        await utimes(folder, new Date(), new Date());
        return same.snapshot;
      }

      const draft = join(root, DRAFT);
      const scratch = join(draft, "scratch");
      await rm(draft, { recursive: true, force: true });
      await mkdir(scratch, { recursive: true });
      await mkdir(join(draft, "pack"));
      try {
        const under = existing.filter((one) => one.snapshot.commit === over).map((one) => one.folder);
        const snapshot = await build(openObjects(git, repositoryId, [draft, ...under]), scratch);
        await rm(scratch, { recursive: true });
        await writeFile(join(draft, "snapshot.json"), JSON.stringify(snapshot));
        await rename(draft, folder);
        const spare = existing.filter((one) => kept === null || one.snapshot.commit !== kept).slice(KEPT - 1);
        for (const old of spare) await rm(old.folder, { recursive: true, force: true });
        return snapshot;
      } finally {
        await rm(draft, { recursive: true, force: true });
      }
    },
  };
}
