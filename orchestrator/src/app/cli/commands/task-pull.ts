import { forgeApi, pullApi, taskApi } from "@deskhand/protocol";
import type { Command } from "commander";
import { readText, textArgument } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { describeTask } from "../console/describe.ts";

interface OpenOptions {
  title?: string;
  descriptionFile?: string;
  dryRun?: boolean;
}

export function addPull(task: Command, { output, server, show }: Context): void {
  task
    .command("issue <project> <url> [text]")
    .description("Start a task from an issue on a connected forge, with any words of your own")
    .option("--no-plan", "go straight to the implementation")
    .option("--backlog", "leave it in the backlog")
    .action(
      async (project: string, url: string, text: string | undefined, options: { plan: boolean; backlog?: true }) => {
        const issue = await server().call(forgeApi.issue, { project, query: { url } });
        if (!issue.open) output.warn("That issue is closed.");
        const prompt = `${issue.url}\n${await textArgument(text ?? "")}`;
        const body = { prompt, skipPlan: !options.plan, start: !options.backlog };
        await show(taskApi.create, { project, body }, describeTask);
      },
    );

  const pull = task.command("pr").description("Open and follow a task's pull requests");

  pull
    .command("open <id>")
    .description(pullApi.open.summary)
    .option("--title <title>", "by default, the task's")
    .option(
      "--description-file <file>",
      "by default, one is drawn from the summary and the plan; - reads standard input",
    )
    .option("--dry-run", "print what would be sent")
    .action(async (id: string, { title, descriptionFile, dryRun }: OpenOptions) => {
      const description = descriptionFile === undefined ? undefined : await readText(descriptionFile);
      if (dryRun) {
        const found = await server().call(pullApi.draft, { task: id });
        const draft = { ...found, title: title ?? found.title, description: description ?? found.description };
        return output.result(draft, () => `${draft.title}\n\n${draft.evidence}\n\n${draft.description}`);
      }
      await show(pullApi.open, { task: id, body: { title, description } }, describeTask);
    });

  for (const name of ["refresh", "release"] as const) {
    pull
      .command(`${name} <id>`)
      .description(pullApi[name].summary)
      .action((id: string) => show(pullApi[name], { task: id }, describeTask));
  }
}
