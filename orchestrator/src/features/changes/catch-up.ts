import type { Author } from "@deskhand/protocol";
import { withTrailers } from "./credits.ts";
import { mergeOnto, squash } from "./landing.ts";
import type { Objects } from "./objects.ts";
import { replay } from "./rebase.ts";

export interface Standing {
  branch: string;
  baseBranch: string;
  title: string;
  head: string;
  fork: string | null;
  base: string;
  /** It holds other people's commits, so its history may only be added to. */
  shared: boolean;
  author: Author;
  trailers?: string[];
}

export type CatchUp =
  | { kind: "current" }
  /** `rebaseFrom`: the agent is to rebase the commits after this one, and not merge. */
  | { kind: "conflict"; paths: string[]; rebaseFrom: string | null }
  | { kind: "merged" | "rebased"; commit: string };

/**
 * Makes the commit at which a working branch has all of its base. It moves no ref. Where the base no longer has the
 * commits that the branch began from, a merge would bring those back, so it is rebased whichever is preferred.
 */
export async function prepareCatchUp(
  objects: Objects,
  standing: Standing,
  prefer: "merge" | "rebase",
): Promise<CatchUp> {
  const { branch, baseBranch, head, fork, base, shared, author } = standing;
  const { tree, conflicts, rewritten } = await mergeOnto(objects, standing);
  if (!rewritten && (await objects.contains(head, base))) return { kind: "current" };
  const rebasing = !shared && (rewritten || prefer === "rebase" || head === fork);
  if (conflicts) return { kind: "conflict", paths: conflicts, rebaseFrom: rebasing ? fork : null };
  if (rebasing) {
    const replayed = await replay(objects, { ...standing, tree }, author);
    return { kind: "rebased", commit: replayed ?? (await squash(objects, standing, tree)) };
  }
  const message = withTrailers(`Merge branch '${baseBranch}' into ${branch}`, standing.trailers);
  return { kind: "merged", commit: await objects.commit(tree, [head, base], { author, message }) };
}
