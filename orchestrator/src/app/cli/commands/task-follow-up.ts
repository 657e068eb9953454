import { followUpApi } from "@deskhand/protocol";
import type { Command } from "commander";
import { allowDashText, collect, TEXT, textArgument } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { describeTask } from "../console/describe.ts";
import { stageAttachments } from "../console/transfer.ts";

interface Options {
  plan?: boolean;
  title?: string;
  attach?: string[];
}

export function addFollowUp(task: Command, context: Context): void {
  allowDashText(task.command("follow-up"), context.args)
    .description(followUpApi.start.summary)
    .argument("<id>")
    .argument("<text>", TEXT)
    .option("--plan", "write a plan first; by default, as the done task did")
    .option("--no-plan", "go straight to the implementation")
    .option("--title <title>", "by default, the start of the text")
    .option("--attach <path>", "a file or folder to put in ~/inputs (repeatable)", collect)
    .action(async (id: string, text: string, { plan, title, attach }: Options) => {
      const prompt = await textArgument(text);
      const attachments = await stageAttachments(context, attach);
      const body = { prompt, title, attachments, skipPlan: plan === undefined ? undefined : !plan };
      await context.show(followUpApi.start, { task: id, body }, describeTask);
    });
}
