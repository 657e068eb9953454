import {
  changeApi,
  describeUpdate,
  type MergedTask,
  type Plan,
  placeOfWarning,
  planApi,
  plural,
  type RepositoryChanges,
  type ResponseOf,
  turnApi,
  type Warning,
} from "@deskhand/protocol";
import { type Command, Option } from "commander";
import { UserError } from "../../../base/errors.ts";
import { collect, parseTurn, textArgument } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { describeTask } from "../console/describe.ts";
import { headsAt } from "../console/heads.ts";
import { passOn, table } from "../console/output.ts";

const DIFF_TRIES = 5;

export function addReview(task: Command, { output, server, show }: Context): void {
  function warnOf(warnings: Warning[]): void {
    for (const warning of warnings) {
      const place = placeOfWarning(warning, warnings) + (warning.uncommitted ? " (uncommitted)" : "");
      output.warn(place ? `${place}: ${warning.text}` : warning.text);
    }
  }

  async function diffOfTurn(input: { task: string; turn: string }): Promise<void> {
    const [changes, reply] = [await server().call(turnApi.changes, input), await server().fetch(turnApi.diff, input)];
    if (output.isJson()) return output.result({ ...changes, diff: await reply.text() }, ({ diff }) => diff);
    await print(reply);
    warnOf(changes.warnings);
  }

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
    .command("commits <id>")
    .description("List the commits that a merge would land")
    .action(async (id: string) => {
      const { repositories } = await server().call(changeApi.list, { task: id, query: {} });
      const lists = repositories.map(({ repository, baseBranch, commits, commitCount, behind }) => ({
        repository,
        baseBranch,
        commits,
        commitCount,
        behind,
      }));
      output.result(lists, (all) => all.map(describeCommits).join("\n\n") || "The task has no repository.");
    });

  task
    .command("diff <id>")
    .description("Print what the task changed, uncommitted work included, and any warnings about it")
    .option("--since-review", "only what changed since the last review")
    .addOption(new Option("--commit <commit>", "only this one of its commits").conflicts("sinceReview"))
    .addOption(
      new Option("--turn <turn>", "only what this turn did").argParser(parseTurn).conflicts(["sinceReview", "commit"]),
    )
    .action(async (id: string, { sinceReview, commit, turn }: DiffFlags) => {
      if (turn !== undefined) return diffOfTurn({ task: id, turn: String(turn) });
      const input: DiffInput = { task: id, query: { since: sinceReview ? "review" : "base", commit } };
      if (output.isJson() && commit !== undefined) {
        const diff = await (await server().fetch(changeApi.diff, input)).text();
        return output.result({ ...(await server().call(changeApi.commit, { task: id, commit })), diff }, () => diff);
      }
      if (output.isJson()) return output.result(await diffWithHeads(server, input), ({ diff }) => diff);
      await print(await server().fetch(changeApi.diff, input));
      warnOf(await server().call(changeApi.warnings, { task: id, query: { commit } }));
    });

  task
    .command("merge <id>")
    .description("Merge the working branch into the task's base branch upstream")
    .option("--squash", "as one commit")
    .option("--commit <commit>", "refuse unless the branch is at this commit (repeat it for each repository)", collect)
    .option("--message <text>", "the commit's message, or - to read it from standard input")
    .option("--delete-branch", "then delete the working branch upstream, if it is at the merged commit")
    .option("--despite-markers", "even if the commits add conflict markers")
    .option("--despite-checks", "even if a check has not passed on these commits, which is recorded")
    .action(async (id: string, { squash, commit, message, ...rest }: MergeFlags) => {
      const listed = commit && (await server().call(changeApi.list, { task: id, query: {} }));
      const body = {
        method: squash ? ("squash" as const) : ("merge" as const),
        heads: listed && headsAt(listed.repositories, commit),
        message: message === undefined ? undefined : await textArgument(message),
        deleteBranch: rest.deleteBranch,
        despiteMarkers: rest.despiteMarkers,
        despiteChecks: rest.despiteChecks,
      };
      const merged = await server().call(changeApi.merge, { task: id, body });
      output.result(merged, describeMerge);
      warnOf(merged.warnings);
    });

  task
    .command("update <id>")
    .description("Take the base branch's new commits into the working branch; a conflict goes to the agent")
    .action((id: string) => show(changeApi.update, { task: id }, (all) => all.map(describeUpdate).join("\n")));
}

interface DiffFlags {
  sinceReview?: boolean;
  commit?: string;
  turn?: number;
}

interface MergeFlags {
  squash?: boolean;
  commit?: string[];
  message?: string;
  deleteBranch?: boolean;
  despiteMarkers?: boolean;
  despiteChecks?: boolean;
}

async function print({ body }: Response): Promise<void> {
  const write = passOn(process.stdout);
  for await (const chunk of body ?? []) await write(chunk);
}

function describeMerge(task: MergedTask): string {
  return [`Merged into ${task.merged.into}.`, ...task.merged.branches, "", describeTask(task)].join("\n");
}

function describeCommits(list: Omit<RepositoryChanges, "head" | "from" | "to" | "files" | "uncommitted">): string {
  const { repository, baseBranch, commits, commitCount, behind } = list;
  const newest = commits.length < commitCount ? `, of which these are the newest ${commits.length}` : "";
  const lacking = behind > 0 ? ` The task's branch lacks ${plural(behind, "commit")} of ${baseBranch}.` : "";
  const rows = commits.map(({ id, author, subject, earlier }) => [
    id.slice(0, 12),
    ...(commits.some((commit) => commit.earlier) ? [earlier ? "was there" : "this task"] : []),
    author,
    subject,
  ]);
  return `${plural(commitCount, "commit")} for ${baseBranch} of ${repository}${newest}.${lacking}\n${table(rows)}`.trimEnd();
}

interface DiffInput {
  task: string;
  query: { since: "review" | "base"; commit?: string };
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

function describePlan({ files, folder, commit }: Plan): string {
  if (files.length === 0) return "The task has no plan.";
  const texts = files.map(({ name, text }) => `==> ${name} <==\n${text.trimEnd()}`);
  return [`${folder} at ${commit}`, ...texts].join("\n\n");
}
