import { type ChangedCommit, MAX_LISTED_COMMITS, type RepositoryChanges } from "@deskhand/protocol";
import { notFound, UserError } from "../../base/errors.ts";
import type { Range } from "./diff.ts";
import type { Objects } from "./objects.ts";
import type { Sides } from "./sides.ts";

const MAX_TEXT = { subject: 300, author: 200, body: 20_000 };

/** In `rev-list`'s terms, the commits that a merge would land, or that it did. */
function landing({ head, fork, base }: Sides): string[] {
  return head === null ? [] : [head, ...[fork, base].flatMap((commit) => (commit === null ? [] : `^${commit}`))];
}

async function revList(objects: Objects, args: string[]): Promise<string[]> {
  return (await objects.run(["rev-list", ...args, "--"])).split("\n").filter(Boolean);
}

async function describe(sides: Sides, which: string[]): Promise<ChangedCommit[]> {
  const { objects, repository, others } = sides;
  const format = `--format=%H%x00%P%x00%at%x00%<(${MAX_TEXT.author},trunc)%an%x00%<(${MAX_TEXT.subject},trunc)%s`;
  const lines = await revList(objects, ["--no-commit-header", "--encoding=UTF-8", format, ...which]);
  const { continuedFrom } = repository;
  const own =
    continuedFrom && new Set(await revList(objects, ["--ignore-missing", ...landing(sides), `^${continuedFrom}`]));
  return lines.map((line) => {
    const [id = "", parents = "", seconds, author = "", subject = ""] = line.split("\0");
    // A commit may claim any date.
    const at = new Date(Math.min(Number(seconds) || 0, 2 ** 37) * 1000).toISOString();
    const earlier = own ? !own.has(id) || others.includes(id) : false;
    return { id, subject: subject.trimEnd(), author: author.trimEnd(), at, merge: parents.includes(" "), earlier };
  });
}

export async function listCommits(
  sides: Sides,
): Promise<Pick<RepositoryChanges, "commits" | "commitCount" | "behind">> {
  const { objects, head, base } = sides;
  if (head === null) return { commits: [], commitCount: 0, behind: 0 };
  const count = async (range: string[]) => Number(await revList(objects, ["--count", ...range]));
  const [commits, behind] = await Promise.all([
    describe(sides, ["--topo-order", "--reverse", `--max-count=${MAX_LISTED_COMMITS}`, ...landing(sides)]),
    base === null ? 0 : count([base, `^${head}`]),
  ]);
  const commitCount = commits.length < MAX_LISTED_COMMITS ? commits.length : await count(landing(sides));
  return { commits, commitCount, behind };
}

export interface FoundCommit {
  sides: Sides;
  commit: ChangedCommit & { body: string };
  range: Range;
}

/**
 * One of a task's commits, by its id or the start of that. A merge is compared with what git would have made by
 * itself, so its diff is how its conflicts were resolved and whatever else was slipped in.
 */
export async function findCommit(
  all: Sides[],
  asked: string,
  mirrorOf: (sides: Sides) => Objects,
): Promise<FoundCommit> {
  const found: { sides: Sides; line: string }[] = [];
  for (const sides of all.filter(({ head }) => head !== null)) {
    const lines = await revList(sides.objects, ["--parents", ...landing(sides)]);
    found.push(...lines.filter((line) => line.startsWith(asked.toLowerCase())).map((line) => ({ sides, line })));
  }
  const [first] = found;
  if (!first) throw notFound("commit", asked);
  if (found.some(({ line }) => line !== first.line)) {
    throw new UserError("bad_commit", `Several of the task's commits begin with ${asked}. Give more of its id.`);
  }
  const { sides } = first;
  const [id = "", parent, other] = first.line.split(" ");
  const mirror = mirrorOf(sides);
  const [commit] = await describe(sides, ["--max-count=1", id]);
  if (!commit) throw notFound("commit", asked);
  const body = await mirror.messageOf(id, "body");
  const from = parent && other ? (await mirror.merge(parent, other)).tree : (parent ?? (await mirror.emptyTree()));
  return { sides, commit: { ...commit, body: body.trim().slice(0, MAX_TEXT.body) }, range: { from, to: id } };
}
