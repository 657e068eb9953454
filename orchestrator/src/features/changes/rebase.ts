import type { Author } from "@deskhand/protocol";
import type { Objects } from "./objects.ts";

/** Past this, replaying takes too long to do under the project's lock. */
const MAX_REPLAYED = 250;

/**
 * Makes the commits after `fork` again on top of `base`, each with its author, date and message. Merges are left out,
 * and so is a commit that the base already has. Null unless all of them apply and the result is `tree`, as when a merge
 * among them resolved a conflict.
 */
export async function replay(
  objects: Objects,
  { head, fork, base, tree }: { head: string; fork: string | null; base: string; tree: string },
  committer: Author,
): Promise<string | null> {
  const order = ["--reverse", "--topo-order", "--no-merges", `--max-count=${MAX_REPLAYED + 1}`];
  const format = ["--no-commit-header", "--encoding=UTF-8", "--date=raw", "--format=%H%x00%P%x00%an%x00%ae%x00%ad"];
  const range = [head, `^${base}`, ...(fork === null ? [] : [`^${fork}`]), "--"];
  const lines = (await objects.run(["rev-list", ...order, ...format, ...range])).split("\n").filter(Boolean);
  if (lines.length > MAX_REPLAYED) return null;

  let tip = { commit: base, tree: await objects.treeOf(base) };
  for (const line of lines) {
    const [id = "", parent, name, email = "", date] = line.split("\0");
    const picked = await objects.mergeFrom(parent || null, tip.tree, id);
    if (picked.conflicts) return null;
    if (picked.tree === tip.tree) continue;
    const message = await objects.messageOf(id, "whole");
    const details = { message: message.trimEnd(), author: { name: name || committer.name, email }, date, committer };
    tip = { commit: await objects.commit(picked.tree, [tip.commit], details), tree: picked.tree };
  }
  return tip.tree === tree ? tip.commit : null;
}
