import type { RepositoryChanges } from "@deskhand/protocol";
import { listCommits } from "./commits.ts";
import { listFiles, type Range, streamDiff } from "./diff.ts";
import type { Sides } from "./sides.ts";

export async function present(sides: Sides, { from, to }: Range, committed: string): Promise<RepositoryChanges> {
  const { repository, objects, head } = sides;
  const [files, loose, commits] = await Promise.all([
    listFiles(objects, { from, to }, committed),
    listFiles(objects, { from: committed, to }, committed),
    listCommits(sides),
  ]);
  const { name, baseBranch } = repository;
  return { repository: name, baseBranch, head, from, to, files, uncommitted: loose.length, ...commits };
}

export async function* wholeDiff(all: Sides[]): AsyncGenerator<Buffer> {
  for (const sides of all) {
    if (sides.from === sides.to) continue;
    const { stdout, done } = streamDiff(sides.objects, sides, all.length > 1 ? `${sides.repository.name}/` : "");
    yield* stdout;
    await done;
  }
}
