import { conflict } from "../../base/errors.ts";
import type { Range } from "./diff.ts";
import { named } from "./hand-back.ts";
import type { Objects } from "./objects.ts";
import type { Sides } from "./sides.ts";

const MARKER = "^(<{7}|>{7}) ";
/** Enough to name, and few enough for one command line. */
const MAX_CANDIDATES = 200;

/** The files to which a range adds conflict markers. One that always had some, as a test's fixture may, is not among them. */
export async function markedFiles(objects: Objects, { from, to }: Range): Promise<string[]> {
  if (from === to) return [];
  const changed = ["diff-tree", "-r", "-z", "--name-only", "--find-renames", "-l1000", "--diff-filter=AMR"];
  const counting = ["--pickaxe-regex", `-S${MARKER}`, "--no-textconv"];
  const config: [string, string][] = [["core.bigFileThreshold", "16m"]];
  const listing = await objects.run([...changed, ...counting, from, to], { config });
  const paths = listing.split("\0").filter(Boolean).slice(0, MAX_CANDIDATES);
  if (paths.length === 0) return [];
  // Their count has changed, which it also does when they are taken out.
  return objects.grep(to, MARKER, paths);
}

const countMarkers = (text: string) => text.match(new RegExp(MARKER, "gm"))?.length ?? 0;

/** The same rule, for a file whose two versions are at hand. */
export function addsMarkers(before: string, after: string): boolean {
  const count = countMarkers(after);
  return count > 0 && count !== countMarkers(before);
}

export async function assertNoMarkers(all: Sides[]): Promise<void> {
  for (const { repository, objects, from, committed } of all) {
    const paths = await markedFiles(objects, { from, to: committed });
    if (paths.length === 0) continue;
    throw conflict(
      "conflict_markers",
      `The commits add conflict markers to ${named(paths)} of ${repository.name}. Ask the agent to finish the resolution. If they belong there, merge anyway, with --despite-markers.`,
    );
  }
}
