import { shortId } from "@deskhand/protocol";
import { conflict } from "../../base/errors.ts";
import { named } from "../changes/hand-back.ts";
import type { Objects } from "../changes/objects.ts";

/** What a rewind must leave in effect: the difference between two trees. */
export interface Kept {
  from: string;
  to: string;
  /** As the subject of a sentence. */
  label: string;
}

export function entangled(label: string, paths: string[]): Error {
  const why = `${label} cannot be kept apart from the work that would be undone, in ${named(paths)}.`;
  return conflict("entangled", `${why} Rewind to a later turn, or fork the task from this one.`);
}

/** Makes each change in a tree, in order. Refuses one that conflicts. */
export async function keepIn(objects: Objects, start: string, changes: Kept[]): Promise<string> {
  let tree = start;
  for (const { from, to, label } of changes) {
    const ancestor = await objects.commit(from, []);
    const merged = await objects.mergeFrom(ancestor, tree, await objects.commit(to, [ancestor]));
    if (merged.conflicts) throw entangled(label, merged.conflicts);
    tree = merged.tree;
  }
  return tree;
}

export interface Listed {
  id: string;
  parents: string[];
  email: string;
  subject: string;
  label: string;
}

/** Oldest first. */
export async function listCommits(objects: Objects, range: string[], paths: string[] = []): Promise<Listed[]> {
  const format = ["--no-commit-header", "--encoding=UTF-8", "--format=%H%x00%P%x00%an%x00%ae%x00%s"];
  const args = ["rev-list", "--reverse", "--topo-order", ...format, ...range, "--", ...paths];
  const listing = await objects.run(args, { env: { GIT_LITERAL_PATHSPECS: "1" } });
  return listing
    .split("\n")
    .filter(Boolean)
    .map((line) => {
      const [id = "", parents = "", name = "", email = "", subject = ""] = line.split("\0");
      const label = `The commit ${shortId(id)} by ${name.slice(0, 100)}`;
      return { id, parents: parents.split(" ").filter(Boolean), email, subject, label };
    });
}

export const treeAt = (objects: Objects, commit: string | null): Promise<string> =>
  commit === null ? objects.emptyTree() : objects.treeOf(commit);

/** The paths at which two trees differ. */
export async function differing(objects: Objects, one: string, other: string): Promise<string[]> {
  if (one === other) return [];
  return (await objects.run(["diff-tree", "-r", "-z", "--name-only", one, other])).split("\0").filter(Boolean);
}
