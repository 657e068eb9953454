import { randomUUID } from "node:crypto";
import {
  type CommentPlace,
  changeApi,
  commentApi,
  type Discussion,
  describePlace,
  MAX_QUOTE,
  PlanFile,
  parsePatch,
  plural,
} from "@deskhand/protocol";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import { allowDashText, TEXT, textArgument } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { oneLine } from "../console/harmless.ts";

interface PlaceFlags {
  repository?: string;
  old?: boolean;
  quote?: string;
}

/** What people wrote is set off, so that it cannot pass for another comment. */
function describe({ number, revision, place, resolvedBy, comments }: Discussion): string {
  const where = oneLine(`${place.on === "changes" ? `${place.repository}/` : ""}${describePlace(place)}`);
  return [
    `${number}@${revision}  ${where}${resolvedBy ? ` [resolved by ${resolvedBy.name}]` : ""}`,
    ...(place.quote ? [place.quote.replace(/^/gm, "  > ")] : []),
    ...comments.flatMap(({ number, author, edited, sentBy, text }) => [
      `  ${number}. ${author.name}${edited ? " [edited]" : ""}${sentBy ? ` [sent by ${sentBy.name}]` : ""}`,
      text.replace(/^/gm, "      "),
    ]),
  ].join("\n");
}

function versionOf(text: string): { number: number; revision: number } {
  const [, number, revision] = /^([1-9]\d{0,8})@([1-9]\d{0,8})$/.exec(text) ?? [];
  if (number) return { number: Number(number), revision: Number(revision) };
  const message = `${JSON.stringify(text)} is not a discussion with its revision, such as 3@2. "task comment list" has them.`;
  throw new UserError("bad_comment", message);
}

export function addComments(task: Command, { args, server, show }: Context): void {
  const comment = task.command("comment").description("Discuss a plan or a diff with other people");

  /** A line's text goes with the comment, which by that follows the line when it moves. */
  async function placeOf(id: string, asked: string, flags: PlaceFlags): Promise<CommentPlace> {
    const planFile = PlanFile.safeParse(asked).data;
    if (planFile) return { on: "plan", file: planFile, quote: flags.quote ?? "" };
    const [, path, digits] = /^(.+):([1-9]\d{0,8})$/s.exec(asked) ?? [];
    if (!path) throw new UserError("bad_place", `Give the place as PATH:LINE, or as ${PlanFile.options.join(", ")}.`);
    const [side, line] = [flags.old ? "old" : "new", Number(digits)] as const;
    const { repositories } = await server().call(changeApi.list, { task: id, query: {} });
    for (const { repository, from, to, files } of repositories) {
      const file = files.find((each) => each.path === path);
      if (!file || (flags.repository ?? repository) !== repository) continue;
      const body = { repository, from, to, files: [{ path, oldPath: file.oldPath }] };
      const [read] = await server().call(changeApi.patches, { task: id, body });
      const lines = read ? parsePatch(read.patch).hunks.flatMap((hunk) => hunk.lines) : [];
      const quote = lines.find((each) => each[side] === line)?.text.slice(0, MAX_QUOTE);
      if (quote !== undefined) return { on: "changes", repository, path, side, line, quote };
    }
    throw new UserError("bad_place", `${JSON.stringify(asked)} is not a line of the diff. "task diff" shows them.`);
  }

  comment
    .command("list <id>")
    .description(commentApi.list.summary)
    .action((id: string) =>
      show(commentApi.list, { task: id }, (all) => all.map(describe).join("\n\n") || "No comment has been posted."),
    );

  allowDashText(comment.command("add"), args)
    .description("Post a comment for other people to read. It does not go to the agent")
    .argument("<id>")
    .argument("<place>", "PATH:LINE in the diff, or a file of the plan such as design.md")
    .argument("<text>", TEXT)
    .option("--quote <text>", "the passage of the plan that it is about")
    .option("--old", "the line's number is from before the change")
    .option("--repository <name>", "by default, the first whose diff has that line")
    .action(async (id: string, place: string, text: string, flags: PlaceFlags) => {
      const posted = { place: await placeOf(id, place, flags), text: await textArgument(text), key: randomUUID() };
      await show(commentApi.post, { task: id, body: { comments: [posted] } }, (all) => all.map(describe).join("\n"));
    });

  for (const name of ["reply", "edit"] as const) {
    allowDashText(comment.command(name), args)
      .description(commentApi[name].summary)
      .argument("<id>")
      .argument("<number>")
      .argument("<text>", TEXT)
      .action(async (id: string, number: string, text: string) =>
        show(commentApi[name], { task: id, comment: number, body: { text: await textArgument(text) } }, describe),
      );
  }

  comment
    .command("delete <id> <number>")
    .description(commentApi.remove.summary)
    .action((id: string, number: string) => show(commentApi.remove, { task: id, comment: number }, () => "Deleted."));

  comment
    .command("resolve <id> <number>")
    .description("Resolve a discussion")
    .option("--undo", "reopen it")
    .action((id: string, number: string, { undo }: { undo?: boolean }) =>
      show(commentApi.resolve, { task: id, comment: number, body: { resolved: !undo } }, describe),
    );

  comment
    .command("send <id> <discussions...>")
    .description("Send discussions to the agent as one message. Name each as the list does, such as 3@2")
    .action((id: string, named: string[]) => {
      const body = { discussions: named.map(versionOf) };
      return show(commentApi.send, { task: id, body }, () => `Sent ${plural(named.length, "discussion")}.`);
    });
}
