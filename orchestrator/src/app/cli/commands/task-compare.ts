import { comparisonApi, type NewFork, type Task, type Variant } from "@deskhand/protocol";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import { allowDashText, collect, parseTurn, TEXT, textArgument } from "../../client/input.ts";
import { type Context, pagesUrl } from "../console/context.ts";
import { describeTask } from "../console/describe.ts";
import { table } from "../console/output.ts";
import { stageAttachments } from "../console/transfer.ts";

type Lists = { [Name in keyof Variant]?: string[] };
type CompareOptions = Lists & { plan: boolean; title?: string; base?: string; after?: string[]; attach?: string[] };

/** The nth value of each option goes to the nth approach, and an option that is given once goes to all. */
export function variantsOf(lists: Lists): Variant[] {
  const count = Math.max(0, ...Object.values(lists).map((values) => values?.length ?? 0));
  if (count < 2) {
    throw new UserError(
      "one_approach",
      "Give --hint, --agent, --provider or --model once for each approach, at least twice.",
    );
  }
  for (const [name, values] of Object.entries(lists)) {
    if (!values || values.length === 1 || values.length === count) continue;
    const message = `There are ${count} approaches and ${values.length} of --${name}. Give it once for all, or once for each ("" for none).`;
    throw new UserError("uneven_approaches", message);
  }
  return Array.from({ length: count }, (_, index) =>
    Object.fromEntries(
      Object.entries(lists).map(([name, values]) => [name, (values?.[index] ?? values?.[0]) || undefined]),
    ),
  );
}

export function withChoice(command: Command, otherwise: string): Command {
  return command
    .option("--agent <name>", `the agent program; by default, ${otherwise}`)
    .option("--provider <name>", `the model's provider; by default, ${otherwise}`)
    .option("--model <name>", `the model; by default, ${otherwise}`);
}

export function wallUrl(context: Context, tasks: Task[], mark = ""): string {
  const panels = tasks.map(({ id }) => id + mark).join(",");
  return `${pagesUrl(context)}/projects/${tasks[0]?.projectId}/wall?panels=${panels}`;
}

export function addCompare(task: Command, context: Context): void {
  const { show, args } = context;

  allowDashText(task.command("compare"), args)
    .description(comparisonApi.start.summary)
    .argument("<project>")
    .argument("<text>", TEXT)
    .option("--hint <text>", "told to one approach only (repeatable)", collect)
    .option("--agent <name>", "one approach's agent (repeatable)", collect)
    .option("--provider <name>", "one approach's provider (repeatable)", collect)
    .option("--model <name>", "one approach's model (repeatable)", collect)
    .option("--no-plan", "go straight to the implementation")
    .option("--title <title>", "by default, the start of the text")
    .option("--base <branch>", "the branch that each starts from and merges into")
    .option("--after <id>", "wait for another task to be merged (repeatable)", collect)
    .option("--attach <path>", "a file or folder to put in each one's ~/inputs first (repeatable)", collect)
    .action(async (project: string, text: string, { plan, title, base, after, attach, ...lists }: CompareOptions) => {
      const body = { variants: variantsOf(lists), prompt: await textArgument(text), title, skipPlan: !plan };
      const shared = { base, waitsFor: after, attachments: await stageAttachments(context, attach) };
      await show(comparisonApi.start, { project, body: { ...body, ...shared } }, (tasks) => {
        const rows = tasks.map(({ id, stage, comparison }) => [id, stage, comparison?.label ?? ""]);
        const url = `${wallUrl(context, tasks, ":both")}&columns=${Math.min(tasks.length, 4)}`;
        return `${table([["ID", "STAGE", "APPROACH"], ...rows])}\n\nSide by side: ${url}\nKeep one:     deskhand task keep ID`;
      });
    });

  withChoice(allowDashText(task.command("fork"), args), "the same")
    .description(comparisonApi.fork.summary)
    .argument("<id>")
    .argument("[text]", "what the fork should do differently, or - to read standard input")
    .option(
      "--before <turn>",
      "start from before this turn; with no text, the fork is asked what that turn was",
      parseTurn,
    )
    .action(async (id: string, text: string | undefined, choice: Omit<NewFork, "hint">) => {
      const body = { ...choice, hint: text && (await textArgument(text)) };
      await show(comparisonApi.fork, { task: id, body }, describeTask);
    });

  task
    .command("keep <id>")
    .description(comparisonApi.keep.summary)
    .action((id: string) =>
      show(comparisonApi.keep, { task: id }, ({ kept, cancelled }) =>
        table([["Kept", kept.id, kept.title], ...cancelled.map((other) => ["Cancelled", other.id, other.title])]),
      ),
    );
}
