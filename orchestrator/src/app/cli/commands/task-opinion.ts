import { setTimeout as delay } from "node:timers/promises";
import {
  type AgentChoice,
  describeOpinion,
  describeReviewer,
  isReviewing,
  type Opinion,
  opinionApi,
  plural,
  shortId,
} from "@deskhand/protocol";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import { allowDashText, TEXT, textArgument } from "../../client/input.ts";
import { isOutage } from "../../client/server.ts";
import type { Context } from "../console/context.ts";
import { withChoice } from "./task-compare.ts";

const LOOK_MS = 1000;

/** A reviewer's words are set off, so that they cannot pass for Deskhand's. */
const indented = (text: string) => text.replace(/^/gm, "    ");

function describe(opinion: Opinion): string {
  const { reviewed, stale, summary, comments } = opinion;
  const commits = reviewed.map(({ commit }) => shortId(commit)).join(", ");
  return [
    `${describeReviewer(opinion)}, on ${commits}${stale ? " (stale)" : ""}: ${describeOpinion(opinion)}`,
    ...(summary ? [indented(summary)] : []),
    ...comments.map(({ number, state, repository, path, line, side, text }) => {
      const place = `${reviewed.length > 1 ? `${repository}/` : ""}${path}:${line}${side === "old" ? " (old)" : ""}`;
      return `${number}. ${place} [${state}]\n${indented(text)}`;
    }),
  ].join("\n\n");
}

function numberOf(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new UserError(
    "bad_comment",
    `${JSON.stringify(text)} is not a comment's number. "task opinion show" has them.`,
  );
}

export function addOpinion(task: Command, { args, output, server, show }: Context): void {
  const opinion = task
    .command("opinion")
    .description("Have another agent review a task, and send or drop its comments");

  /** The server may restart meanwhile. */
  async function ended(id: string, asked: Opinion): Promise<Opinion> {
    for (let now = asked; ; await delay(LOOK_MS)) {
      try {
        now = (await server().call(opinionApi.list, { task: id })).find((each) => each.id === asked.id) ?? now;
      } catch (error) {
        if (!isOutage(error)) throw error;
      }
      if (!isReviewing(now)) return now;
    }
  }

  withChoice(allowDashText(opinion.command("ask"), args), "the project's reviewer")
    .description(opinionApi.ask.summary)
    .argument("<id>")
    .argument("[text]", "what to look at, or - to read standard input")
    .option("--wait", "return when it has ended, and exit 1 unless it was completed")
    .action(async (id: string, text: string | undefined, { wait, ...choice }: AgentChoice & { wait?: boolean }) => {
      const body = { ...choice, instructions: text && (await textArgument(text)) };
      const asked = await server().call(opinionApi.ask, { task: id, body });
      const result = wait ? await ended(id, asked) : asked;
      output.result(result, describe);
      if (wait && result.state !== "completed") process.exitCode = 1;
    });

  opinion
    .command("show <id>")
    .description(opinionApi.list.summary)
    .action((id: string) =>
      show(
        opinionApi.list,
        { task: id },
        (all) => all.map(describe).join("\n\n") || "No second opinion was asked for.",
      ),
    );

  opinion
    .command("cancel <id>")
    .description(opinionApi.cancel.summary)
    .action((id: string) => show(opinionApi.cancel, { task: id }, () => "No review is under way now."));

  opinion
    .command("send <id> <numbers...>")
    .description(opinionApi.send.summary)
    .action((id: string, numbers: string[]) => {
      const body = { comments: numbers.map(numberOf) };
      return show(opinionApi.send, { task: id, body }, () => `Sent ${plural(numbers.length, "comment")}.`);
    });

  allowDashText(opinion.command("edit"), args)
    .description("Reword a reviewer's comment")
    .argument("<id>")
    .argument("<number>")
    .argument("<text>", TEXT)
    .action(async (id: string, number: string, text: string) => {
      const body = { comments: [numberOf(number)], text: await textArgument(text) };
      await show(opinionApi.change, { task: id, body }, () => "Saved.");
    });

  opinion
    .command("drop <id> <numbers...>")
    .description("Drop a reviewer's comments")
    .option("--undo", "make them drafts again")
    .action((id: string, numbers: string[], { undo }: { undo?: boolean }) => {
      const body = { comments: numbers.map(numberOf), state: undo ? "draft" : "dropped" } as const;
      const said = `${undo ? "Restored" : "Dropped"} ${plural(numbers.length, "comment")}.`;
      return show(opinionApi.change, { task: id, body }, () => said);
    });
}
