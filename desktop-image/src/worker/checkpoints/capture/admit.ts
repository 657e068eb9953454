import type { CheckpointLimits } from "@deskhand/protocol/link";
import type { Found } from "./walk.ts";

export type Omission = "unreadable" | "large" | "full" | "busy";

/** Decides what does not fit. `found` is in order of worth; past the total size, the largest files go first. */
export function omissionsOf(found: Found[], limits: CheckpointLimits): Map<Found, Omission> {
  const omitted = new Map<Found, Omission>();
  const kept: Found[] = [];
  for (const file of found) {
    if (file.stat === null) omitted.set(file, "unreadable");
    else if (sizeOf(file) > limits.fileBytes) omitted.set(file, "large");
    else if (kept.length >= limits.files) omitted.set(file, "full");
    else kept.push(file);
  }
  let excess = kept.reduce((sum, file) => sum + sizeOf(file), 0) - limits.totalBytes;
  if (excess <= 0) return omitted;
  for (const file of kept.sort((a, b) => sizeOf(b) - sizeOf(a))) {
    omitted.set(file, "full");
    excess -= sizeOf(file);
    if (excess <= 0) break;
  }
  return omitted;
}

const sizeOf = ({ stat }: Found): number => (stat?.isFile() ? stat.size : 0);

export const megabytes = (bytes: number): string => `${Number((bytes / 1024 / 1024).toFixed(2))} MB`;

export function explain(omission: Omission, limits: CheckpointLimits): string {
  if (omission === "unreadable") return "the agent's user cannot read it";
  if (omission === "busy") return "the database never held still, so an earlier copy stands in if there is one";
  if (omission === "large") return `it is over ${megabytes(limits.fileBytes)}`;
  return `a checkpoint holds at most ${megabytes(limits.totalBytes)} in ${limits.files} files`;
}
