import type { Author, MergeMethod } from "@deskhand/protocol";
import type { Objects } from "./objects.ts";

export interface Candidate {
  /** The working branch, its commit, and where that left the base branch. */
  branch: string;
  head: string;
  fork: string | null;
  /** The base branch upstream; null in an empty repository. */
  base: string | null;
  title: string;
  method: MergeMethod;
  author: Author;
}

export type Landing =
  /** The base branch has all of it already. */
  | { kind: "there" }
  /** `rebaseFrom`: the base branch was force-pushed, and the task's own commits are those after this one. */
  | { kind: "conflict"; paths: string[]; rebaseFrom: string | null }
  /** `rewritten`: the base branch was force-pushed, so the work is squashed whatever the method. */
  | { kind: "ready"; commit: string; rewritten: boolean };

const MAX_LISTED_COMMITS = 100;

/** Makes the commit that the base branch would move to. It moves no ref. */
export async function prepareLanding(objects: Objects, candidate: Candidate): Promise<Landing> {
  const { branch, head, fork, base, title, method, author } = candidate;
  const squash = async (tree: string) => {
    const range = [head, ...(fork === null ? [] : [`^${fork}`]), "--"];
    const format = ["--reverse", "--no-merges", "--no-commit-header", "--format=* %s"];
    const subjects = await objects.run(["rev-list", ...format, `--max-count=${MAX_LISTED_COMMITS}`, ...range]);
    const credits = (await otherAuthors(objects, range, author)).map((other) => `Co-authored-by: ${other}`);
    const message = [title, subjects.trim(), credits.join("\n")].filter(Boolean).join("\n\n");
    return objects.commit(tree, base === null ? [] : [base], { author, message });
  };

  if (base === null) {
    const commit = method === "merge" ? head : await squash(await objects.treeOf(head));
    return { kind: "ready", commit, rewritten: false };
  }
  if (await objects.contains(base, head)) return { kind: "there" };

  // An ordinary merge would bring back the commits that a force-push removed. So git is shown the base branch's
  // files as if they had come straight from the fork, and takes only the task's own changes.
  const baseTree = await objects.treeOf(base);
  const rewritten = fork !== null && (await wasRewritten(objects, { head, fork, base }));
  const { tree, conflicts } = await objects.merge(rewritten ? await objects.commit(baseTree, [fork]) : base, head);
  if (conflicts) return { kind: "conflict", paths: conflicts, rebaseFrom: rewritten ? fork : null };

  if (method === "merge" && !rewritten) {
    const message = `Merge branch '${branch}'\n\n${title}`;
    return { kind: "ready", commit: await objects.commit(tree, [base, head], { author, message }), rewritten };
  }
  return tree === baseTree ? { kind: "there" } : { kind: "ready", commit: await squash(tree), rewritten };
}

/** Everyone but `author` who wrote or co-wrote these commits, as `Name <email>`, in the order of their first. */
async function otherAuthors(objects: Objects, range: string[], author: Author): Promise<string[]> {
  const format = "--format=%an <%ae>%n%(trailers:key=Co-authored-by,valueonly,unfold)";
  const listing = await objects.run(["rev-list", "--reverse", "--no-commit-header", format, ...range]);
  const people = new Map<string, string>();
  for (const [person, email] of listing.matchAll(/^[^<>\n]+ <([^<>\n]*)>$/gm)) {
    const key = (email || person).toLowerCase();
    if (key !== author.email.toLowerCase() && !people.has(key)) people.set(key, person);
  }
  return [...people.values()];
}

async function wasRewritten(
  objects: Objects,
  { head, fork, base }: Record<"head" | "fork" | "base", string>,
): Promise<boolean> {
  if (await objects.contains(base, fork)) return false;
  // A branch that was only wound back is in the task's history without the agent having merged it in.
  return (await objects.contains(fork, base)) || !(await objects.contains(head, base));
}
