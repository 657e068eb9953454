import type { RepositoryChanges } from "@deskhand/protocol";
import { UserError } from "../../../base/errors.ts";

/** The repositories whose working branches are at these commits, which may be shortened. */
export function headsAt(repositories: RepositoryChanges[], commits: string[]): Record<string, string> {
  const heads: Record<string, string> = {};
  for (const commit of commits) {
    if (!/^[\da-f]{7,64}$/i.test(commit)) {
      throw new UserError(
        "bad_commit",
        `${JSON.stringify(commit)} is not a commit's id. Give at least 7 of its digits.`,
      );
    }
    const found = repositories.filter(({ head }) => head?.startsWith(commit.toLowerCase()));
    if (found.length === 0) {
      throw new UserError("head_moved", `The task's branch is not at ${commit}. Review it again.`);
    }
    for (const { repository, head } of found) if (head) heads[repository] = head;
  }
  return heads;
}
