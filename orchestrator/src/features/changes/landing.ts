import { type Author, MAX_SQUASHED_SUBJECTS, type MergeMethod, mergeMessage } from "@deskhand/protocol";
import { withCredits, withTrailers } from "./credits.ts";
import type { Merged, Objects } from "./objects.ts";

export interface Candidate {
  /** The working branch, its commit, and where that left the base branch. */
  branch: string;
  head: string;
  fork: string | null;
  /** The base branch upstream; null in an empty repository. */
  base: string | null;
  title: string;
  method: MergeMethod;
  /** A person's own, in place of the usual one. */
  message?: string | undefined;
  author: Author;
  trailers?: string[];
}

export type Landing =
  /** The base branch has all of it already. */
  | { kind: "there" }
  /** `rebaseFrom`: the base branch was force-pushed, and the task's own commits are those after this one. */
  | { kind: "conflict"; paths: string[]; rebaseFrom: string | null }
  /** `rewritten`: the base branch was force-pushed, so the work is squashed whatever the method. */
  | { kind: "ready"; commit: string; rewritten: boolean };

/** Makes the commit that the base branch would move to. It moves no ref. */
export async function prepareLanding(objects: Objects, candidate: Candidate): Promise<Landing> {
  const { head, fork, base, method, author } = candidate;
  if (base === null) {
    const commit = method === "merge" ? head : await squash(objects, candidate, await objects.treeOf(head));
    return { kind: "ready", commit, rewritten: false };
  }
  if (await objects.contains(base, head)) return { kind: "there" };

  const { tree, conflicts, rewritten } = await mergeOnto(objects, { head, fork, base });
  if (conflicts) return { kind: "conflict", paths: conflicts, rebaseFrom: rewritten ? fork : null };
  if (method === "merge" && !rewritten) {
    const message = withTrailers(candidate.message ?? mergeMessage("merge", candidate, []), candidate.trailers);
    return { kind: "ready", commit: await objects.commit(tree, [base, head], { author, message }), rewritten };
  }
  if (tree === (await objects.treeOf(base))) return { kind: "there" };
  return { kind: "ready", commit: await squash(objects, candidate, tree), rewritten };
}

/** One commit on the base branch, which stands for all of the task's. */
export async function squash(objects: Objects, candidate: Omit<Candidate, "method">, tree: string): Promise<string> {
  const { head, fork, base, author } = candidate;
  const range = [head, ...(fork === null ? [] : [`^${fork}`])];
  const format = ["--reverse", "--no-merges", "--no-commit-header", "--format=%s"];
  const subjects = await objects.run(["rev-list", ...format, `--max-count=${MAX_SQUASHED_SUBJECTS}`, ...range, "--"]);
  const text = candidate.message ?? mergeMessage("squash", candidate, subjects.split("\n").filter(Boolean));
  const message = withTrailers(await withCredits(objects, text, range, author), candidate.trailers);
  return objects.commit(tree, base === null ? [] : [base], { author, message });
}

type Tips = Pick<Candidate, "head" | "fork"> & { base: string };

/** The base branch's files with the task's changes. An ordinary merge would bring back what a force-push removed. */
export async function mergeOnto(objects: Objects, tips: Tips): Promise<Merged & { rewritten: boolean }> {
  const { head, fork, base } = tips;
  const rewritten = await wasRewritten(objects, tips);
  const merged = rewritten ? objects.mergeFrom(fork, await objects.treeOf(base), head) : objects.merge(base, head);
  return { ...(await merged), rewritten };
}

/** Whether the base branch lacks the commit that the task's own begin after. */
export async function wasRewritten(objects: Objects, { head, fork, base }: Tips): Promise<boolean> {
  if (fork === null || (await objects.contains(base, fork))) return false;
  // A branch that was only wound back is in the task's history without the agent having merged it in.
  return (await objects.contains(fork, base)) || !(await objects.contains(head, base));
}
