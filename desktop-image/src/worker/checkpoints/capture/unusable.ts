import type { CheckpointLimits, SavedFile, SavedRepository } from "@deskhand/protocol/link";
import { GitError } from "../../workspace/run-git.ts";
import { statOf } from "../common/paths.ts";
import { megabytes } from "./admit.ts";
import { HistoryTooLarge } from "./history.ts";

// A repository that git cannot describe keeps what was last saved of it, with its present files laid over that.

/** Null for a failure that may pass. */
export function whyUnusable(error: unknown, root: string, limits: CheckpointLimits): string | null {
  if (error instanceof HistoryTooLarge)
    return `its unpushed commits and staged files are over ${megabytes(limits.packBytes)}`;
  if (!statOf(`${root}/.git`)) return "it is gone";
  const isBroken =
    error instanceof GitError &&
    /not a git repository|index file|bad config|bad object HEAD|filter .*failed/.test(error.stderr);
  return isBroken ? "git cannot read it" : null;
}

/** `present` are the files that are in it now. */
export function layOver(earlier: SavedRepository, present: SavedFile[]): SavedRepository {
  const paths = new Set(present.map(({ path }) => path));
  const taken = new Set([...paths].flatMap(lineOf));
  const isFree = (path: string) => !taken.has(path) && !lineOf(path).some((place) => paths.has(place));
  return {
    ...earlier,
    files: [...earlier.files.filter(({ path }) => isFree(path)), ...present],
    deleted: earlier.deleted.filter((path) => !paths.has(path)),
  };
}

/** A path and the folders above it. */
const lineOf = (path: string): string[] =>
  path.split("/").map((_, depth, names) => names.slice(0, depth + 1).join("/"));
