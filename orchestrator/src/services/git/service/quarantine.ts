import { mkdir, readdir, rename } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { syncFolder } from "../../../base/durable.ts";
import type { Mirror } from "../core/mirror.ts";
import { collect, GitError, type RunOptions, streamGit } from "../core/run.ts";

const MAX_PACK_BYTES = 2 * 1024 ** 3;

/** A push's objects, kept apart from the mirror until the push is accepted. */
export interface Quarantine {
  /** Lets a git command in the mirror see them. */
  options: RunOptions;
  /** Reads and checks the pack. Returns what is wrong with it, or null. */
  receive(pack: Readable, commits: string[]): Promise<string | null>;
  admit(): Promise<void>;
}

export function openQuarantine(mirror: Mirror, folder: string, signal: AbortSignal): Quarantine {
  const objects = join(mirror.path, "objects");
  // Quoted, or a colon in the data folder's path would split it.
  const env = { GIT_OBJECT_DIRECTORY: folder, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) };
  const options = { env, signal };
  const incoming = join(folder, "pack");
  return {
    options,
    async receive(pack, commits) {
      await mkdir(incoming);
      try {
        const args = ["index-pack", "--stdin", "--fix-thin", "--strict", `--max-input-size=${MAX_PACK_BYTES}`];
        await collect(streamGit(mirror.path, args, { ...options, input: pack, timeoutMs: 60 * 60_000 }));
        const input = `${commits.join("\n")}\n`;
        const types = await mirror.run(["cat-file", "--batch-check=%(objecttype)"], { ...options, input });
        if (types !== "commit\n".repeat(commits.length)) return "A branch must point at a commit.";
        await collect(
          streamGit(mirror.path, ["rev-list", "--objects", "--quiet", ...commits, "--not", "--all"], options),
        );
        return null;
      } catch (error) {
        if (!(error instanceof GitError) || error.exitCode === null) throw error;
        if (/No space left/.test(error.stderr)) throw error;
        return `Its objects failed git's checks: ${error.stderr.replace(/\s+/g, " ").trim().slice(0, 500)}`;
      }
    },
    async admit() {
      // Git takes a pack for complete once its index is there.
      const names = (await readdir(incoming)).sort((a, b) => Number(a.endsWith(".idx")) - Number(b.endsWith(".idx")));
      for (const name of names) await rename(join(incoming, name), join(objects, "pack", name));
      await syncFolder(join(objects, "pack"));
    },
  };
}
