import { MAX_UNSAVED_ITEMS, MAX_UNSAVED_PATH, type Unsaved } from "@deskhand/protocol";
import { textOf } from "../../shared/byte-strings.ts";
import { groupBy } from "./common/groups.ts";

/** A path from the home folder, and why it is left out. */
export type Omitted = [path: string, reason: string];

const MAX_NAMED_IN_FOLDER = 5;

/** The folder that stands for a file when many beside it are left out: one at the top of a repository, or of `~/scratch`. */
function topFolderOf(path: string): string {
  const folders = path.split("/").slice(0, -1);
  return folders.slice(0, folders[0] === "repos" ? 3 : 2).join("/");
}

/** Puts a folder in place of the many files in it that are left out for one reason, so that they hide no other. */
export function gather(omitted: Iterable<Omitted>): Omitted[] {
  const groups = groupBy(omitted, ([path, reason]) => `${topFolderOf(path)}\0${reason}`);
  return [...groups.values()].flatMap((group): Omitted[] => {
    const [first] = group;
    if (!first || group.length <= MAX_NAMED_IN_FOLDER) return group;
    return [[topFolderOf(first[0]), `${group.length} files in it: ${first[1]}`]];
  });
}

function shown(path: string): string {
  const isLong = path.length + 2 > MAX_UNSAVED_PATH;
  return isLong ? `~/…${textOf(path.slice(3 - MAX_UNSAVED_PATH))}` : `~/${textOf(path)}`;
}

export function unsavedOf(omitted: Omitted[], most = MAX_UNSAVED_ITEMS): Unsaved | null {
  if (omitted.length === 0) return null;
  const items = omitted.slice(0, most).map(([path, reason]) => ({ path: shown(path), reason }));
  return { items, more: omitted.length - items.length };
}
