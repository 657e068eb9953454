import type { SavedRepository } from "@deskhand/protocol/link";
import { statOf } from "../common/paths.ts";
import { layOver } from "./unusable.ts";

/**
 * A save in the middle of `rm -rf` sees a whole `.git` beside half a work tree, and would replace the checkpoint that the
 * checkout is to be restored from. So deletions can wait for the next save. This gives `now` without them, or null when
 * there are none.
 */
export function withoutDeletions(root: string, now: SavedRepository, earlier: SavedRepository): SavedRepository | null {
  if (now.head !== earlier.head) return null;
  const present = new Set(now.files.map(({ path }) => path));
  const vanished = earlier.files.filter(({ path }) => !present.has(path) && !statOf(`${root}/${path}`));
  const known = new Set(earlier.deleted);
  const deleted = now.deleted.filter((path) => known.has(path));
  if (vanished.length === 0 && deleted.length === now.deleted.length) return null;
  return layOver({ ...now, files: vanished, deleted }, now.files);
}
