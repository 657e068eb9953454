import {
  changeApi,
  describeBases,
  type Plan,
  planApi,
  type RepositoryChanges,
  type ResponseOf,
} from "@deskhand/protocol";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import { collect } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { describeTask } from "../console/describe.ts";
import { passOn } from "../console/output.ts";

const DIFF_TRIES = 5;

export function addReview(task: Command, { output, server, show }: Context): void {
  task
    .command("plan <id>")
    .description("Print the plan")
    .action((id: string) => show(planApi.show, { task: id }, describePlan));

  task
    .command("approve <id>")
    .description("Approve the plan, and start the implementation")
    .option("--commit <commit>", "the plan's commit that was read; by default, the newest")
    .action((id: string, body: { commit?: string }) => show(planApi.approve, { task: id, body }, describeTask));

  task
    .command("diff <id>")
    .description("Print what the task changed, uncommitted work included")
    .option("--since-review", "only what changed since the last review")
    .action(async (id: string, { sinceReview }: { sinceReview?: boolean }) => {
      const input: DiffInput = { task: id, query: { since: sinceReview ? "review" : "base" } };
      if (output.isJson()) return output.result(await diffWithHeads(server, input), ({ diff }) => diff);
      const { body } = await server().fetch(changeApi.diff, input);
      const write = passOn(process.stdout);
      for await (const chunk of body ?? []) await write(chunk);
    });

  task
    .command("merge <id>")
    .description("Merge the working branch into the task's base branch upstream")
    .option("--squash", "as one commit")
    .option("--commit <commit>", "refuse unless the branch is at this commit (repeat it for each repository)", collect)
    .action(async (id: string, { squash, commit }: { squash?: boolean; commit?: string[] }) => {
      const { repositories } = await server().call(changeApi.list, { task: id, query: {} });
      const body = { method: squash ? "squash" : "merge", heads: commit && headsAt(repositories, commit) } as const;
      const changed = repositories.filter(({ files }) => files.length > 0);
      const into = describeBases(changed.length > 0 ? changed : repositories);
      await show(changeApi.merge, { task: id, body }, (merged) => `Merged into ${into}.\n\n${describeTask(merged)}`);
    });
}

interface DiffInput {
  task: string;
  query: { since: "review" | "base" };
}

/** A script merges the heads that it is given, so they must not have moved while the diff was read. */
async function diffWithHeads(
  server: Context["server"],
  input: DiffInput,
): Promise<ResponseOf<typeof changeApi.list> & { diff: string }> {
  let before = await server().call(changeApi.list, input);
  for (let tries = 0; tries < DIFF_TRIES; tries++) {
    const diff = await (await server().fetch(changeApi.diff, input)).text();
    const after = await server().call(changeApi.list, input);
    if (after.repositories.every(({ head }, index) => head === before.repositories[index]?.head)) {
      return { ...after, diff };
    }
    before = after;
  }
  throw new UserError("head_moved", "The task's branch keeps moving. Read its diff again when the turn has ended.");
}

/** The repositories whose working branches are at these commits, which may be shortened. */
function headsAt(repositories: RepositoryChanges[], commits: string[]): Record<string, string> {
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
      throw new UserError("head_moved", `The task's branch is not at ${commit}. Review it again, then merge.`);
    }
    for (const { repository, head } of found) if (head) heads[repository] = head;
  }
  return heads;
}

function describePlan({ files, folder, commit }: Plan): string {
  if (files.length === 0) return "The task has no plan.";
  const texts = files.map(({ name, text }) => `==> ${name} <==\n${text.trimEnd()}`);
  return [`${folder} at ${commit}`, ...texts].join("\n\n");
}
