import pLimit, { type LimitFunction } from "p-limit";
import { GitError, type RunOptions, runGit } from "./run.ts";

/** A bare repository that only the orchestrator writes. */
export interface Mirror {
  path: string;
  /** Held while talking to upstream, so that a slow fetch cannot undo what a later push recorded. */
  talking: LimitFunction;
  /** Held, briefly, while deciding what sandboxes see. Never take `talking` inside it. */
  serving: LimitFunction;
  run(args: string[], options?: RunOptions): Promise<string>;
  resolve(commitOrRef: string): Promise<string | null>;
  contains(commit: string, ancestor: string, options?: RunOptions): Promise<boolean>;
  /** Object ids by full name. */
  refs(...prefixes: string[]): Promise<Map<string, string>>;
  /** Null deletes. */
  setRefs(changes: [ref: string, id: string | null][]): Promise<void>;
}

export function openMirror(path: string): Mirror {
  const run = (args: string[], options?: RunOptions) => runGit(path, args, options);
  const transact = async (lines: string[]) => {
    if (lines.length > 0) await run(["update-ref", "--stdin"], { input: ["start", ...lines, "commit\n"].join("\n") });
  };
  return {
    path,
    talking: pLimit(1),
    serving: pLimit(1),
    run,
    async resolve(commitOrRef) {
      if (commitOrRef.includes("\n")) return null;
      const found = await run(["cat-file", "--batch-check=%(objectname)"], { input: `${commitOrRef}^{commit}\n` });
      return /^[\da-f]+\n$/.test(found) ? found.trim() : null;
    },
    async contains(commit, ancestor, options) {
      if (commit === ancestor) return true;
      return (await run(["rev-list", "--count", "--max-count=1", ancestor, `^${commit}`, "--"], options)) === "0\n";
    },
    async refs(...prefixes) {
      const listing = await run(["for-each-ref", "--format=%(refname) %(objectname)", ...prefixes]);
      // A name that is not UTF-8 could not be written back.
      const lines = listing.split("\n").filter((line) => line && !line.includes("\uFFFD"));
      return new Map(lines.map((line) => line.split(" ") as [string, string]));
    },
    async setRefs(changes) {
      // One transaction cannot both delete `a` and create `a/b`.
      await transact(changes.filter(([, id]) => id === null).map(([ref]) => `delete ${ref}`));
      await transact(changes.filter(([, id]) => id !== null).map(([ref, id]) => `update ${ref} ${id}`));
    },
  };
}

/** Null when the first commit shares no history with the others. */
export async function mergeBase(mirror: Mirror, commits: string[]): Promise<string | null> {
  try {
    return (await mirror.run(["merge-base", "--end-of-options", ...commits])).trim();
  } catch (error) {
    if (error instanceof GitError && error.exitCode === 1) return null;
    throw error;
  }
}
