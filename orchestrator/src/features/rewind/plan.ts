import { posix } from "node:path";
import type { Author } from "@deskhand/protocol";
import { conflict } from "../../base/errors.ts";
import { type Git, type RunOptions, SPECS_BRANCH, SPECS_REF } from "../../services/git/context/git.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";
import { type Objects, openObjects } from "../changes/objects.ts";
import { type Kept, keepIn, listCommits } from "./trees.ts";

export interface PlanMove {
  repository: RepositoryRow;
  /** The head of `helix-specs`. */
  seen: string;
  /** Follows that head, and puts the plan back. */
  commit: string | null;
}

/** As a sandbox and a rewind word their commits. These are the task's own, even if the author has been changed since. */
const OWN = /^(Update|Rewind) the plan of /;

/** Quoted, a name is written back as it was even if it is not UTF-8. */
const QUOTED: RunOptions = { config: [["core.quotePath", "true"]], env: { GIT_LITERAL_PATHSPECS: "1" } };

/** Makes the commit that puts a plan back to how it was at `earlier`, apart from what other people have pushed. */
export async function planSpecs(
  git: Git,
  repository: RepositoryRow,
  { folder, earlier, author }: { folder: string; earlier: string | null; author: Author },
): Promise<PlanMove | null> {
  const seen = await git.resolve(repository, SPECS_REF);
  if (seen === null) return null;
  const unchanged = { repository, seen, commit: null };
  if (seen === earlier) return unchanged;
  const objects = openObjects(git, repository.id);
  if (earlier !== null && !(await objects.has(earlier))) {
    throw conflict("plan_gone", `${SPECS_BRANCH} was rewritten, and no longer has that plan. Fork the task instead.`);
  }
  const empty = await objects.emptyTree();
  const planAt = async (commit: string | null) => (commit && (await treeIn(objects, commit, folder))) ?? empty;

  const changes: Kept[] = [];
  for (const one of await listCommits(objects, ["--no-merges", seen, ...(earlier ? [`^${earlier}`] : [])], [folder])) {
    if (one.email === author.email || OWN.test(one.subject)) continue;
    changes.push({
      from: await planAt(one.parents[0] ?? null),
      to: await planAt(one.id),
      label: `${one.label} to the plan`,
    });
  }
  const plan = await keepIn(objects, await planAt(earlier), changes);
  if (plan === (await planAt(seen))) return unchanged;
  const tree = await graft(objects, { tree: seen, empty }, folder.split("/"), plan);
  const message = `Rewind the plan of ${posix.basename(folder)}`;
  return { repository, seen, commit: await objects.commit(tree, [seen], { message, author }) };
}

async function treeIn(objects: Objects, tree: string, path: string): Promise<string | null> {
  const found = await objects.run(["cat-file", "--batch-check"], { input: `${tree}:${path}\n` });
  return /^(\w+) tree /.exec(found)?.[1] ?? null;
}

/** A tree with `inner` at a path. Git keeps no empty folder, so neither does this. */
async function graft(
  objects: Objects,
  { tree, empty }: { tree: string; empty: string },
  [name, ...rest]: string[],
  inner: string,
): Promise<string> {
  if (name === undefined) return inner;
  const child = await graft(objects, { tree: (await treeIn(objects, tree, name)) ?? empty, empty }, rest, inner);
  const entries = (await objects.run(["ls-tree", tree], QUOTED)).split("\n").filter(Boolean);
  const old = await objects.run(["ls-tree", tree, "--", name], QUOTED);
  const lines = entries.filter((line) => `${line}\n` !== old);
  if (child !== empty) lines.push(`040000 tree ${child}\t${name}`);
  return (await objects.run(["mktree"], { input: lines.map((line) => `${line}\n`).join("") })).trim();
}
