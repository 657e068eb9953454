import type { CheckpointLimits } from "@deskhand/protocol/link";
import type { Found } from "./walk.ts";

export type Omission = "unreadable" | "large" | "full" | "busy";

export interface Candidates {
  /** The plan, the agent's state and git's own files, without which the rest makes no sense. */
  vital: Found[];
  others: Found[];
  /** Where the files of the last checkpoint are. Asked only when something does not fit. */
  savedBefore(): ReadonlySet<string>;
}

/** The part of the limit on files that is held for those outside crowded folders. */
const UNCROWDED_SHARE = 0.1;
/** A file is small up to this part of the limit on one file. */
const SMALL_SHARE = 1 / 250;

export const locationOf = ({ root, path }: Pick<Found, "root" | "path">): string => `${root}/${path}`;

/** Decides what does not fit. */
export function omissionsOf(
  { vital, others, savedBefore }: Candidates,
  limits: CheckpointLimits,
): Map<Found, Omission> {
  const omitted = new Map<Found, Omission>();
  for (const file of [...vital, ...others]) {
    if (file.stat === null) omitted.set(file, "unreadable");
    else if (sizeOf(file) > limits.fileBytes) omitted.set(file, "large");
  }
  const first = vital.filter((file) => !omitted.has(file));
  const rest = others.filter((file) => !omitted.has(file));
  const all = [...first, ...rest];
  const total = all.reduce((sum, file) => sum + sizeOf(file), 0);
  if (all.length <= limits.files && total <= limits.totalBytes) return omitted;

  const saved = savedBefore();
  const known = new Set(rest.filter((file) => saved.has(locationOf(file))));
  const uncrowded = new Set(outsideCrowds(treeOf(rest), limits.files * UNCROWDED_SHARE));
  const standing = (file: Found) => (uncrowded.has(file) ? 0 : known.has(file) ? 1 : 2);
  // Of those saved before, the ones that were there first; of the others, the most recent.
  const place = (file: Found) => (known.has(file) ? changedAt(file) : -changedAt(file));
  const ranked = rest.sort((a, b) => standing(a) - standing(b) || place(a) - place(b));
  const counted = ranked.slice(0, Math.max(0, limits.files - first.length));

  const isSmall = (file: Found) => sizeOf(file) <= limits.fileBytes * SMALL_SHARE;
  const large = counted
    .filter((file) => !isSmall(file))
    .sort((a, b) => Number(known.has(b)) - Number(known.has(a)) || sizeOf(a) - sizeOf(b));
  const admitted = new Set<Found>();
  let room = limits.totalBytes;
  for (const file of [...first.slice(0, limits.files), ...counted.filter(isSmall), ...large]) {
    if (sizeOf(file) > room) continue;
    room -= sizeOf(file);
    admitted.add(file);
  }
  for (const file of all) if (!admitted.has(file)) omitted.set(file, "full");
  return omitted;
}

interface Folder {
  files: Found[];
  folders: Map<string, Folder>;
}

function treeOf(found: Found[]): Folder {
  const top: Folder = { files: [], folders: new Map() };
  for (const file of found) {
    let folder = top;
    for (const name of locationOf(file).split("/").slice(0, -1)) {
      const inner = folder.folders.get(name) ?? { files: [], folders: new Map() };
      folder.folders.set(name, inner);
      folder = inner;
    }
    folder.files.push(file);
  }
  return top;
}

/** At most `most` files, by whole folders and the emptiest first. Work is a few files, and what a tool installs is many. */
function outsideCrowds({ files, folders }: Folder, most: number): Found[] {
  const groups = [files, ...Array.from(folders.values(), (inner) => outsideCrowds(inner, most))];
  let left = most;
  return groups
    .sort((a, b) => a.length - b.length)
    .filter(({ length }) => {
      left -= length;
      return left >= 0;
    })
    .flat();
}

const sizeOf = ({ stat }: Found): number => (stat?.isFile() ? stat.size : 0);
const changedAt = ({ stat }: Found): number => stat?.mtimeMs ?? 0;

export const megabytes = (bytes: number): string => `${Number((bytes / 1024 / 1024).toFixed(2))} MB`;

export function explain(omission: Omission, limits: CheckpointLimits): string {
  if (omission === "unreadable") return "the agent's user cannot read it";
  if (omission === "busy") return "the database never held still, so an earlier copy stands in if there is one";
  if (omission === "large") return `it is over ${megabytes(limits.fileBytes)}`;
  return `a checkpoint holds at most ${megabytes(limits.totalBytes)} in ${limits.files} files`;
}
