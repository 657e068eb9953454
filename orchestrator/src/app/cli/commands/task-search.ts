import { projectApi, projectNameOf, searchApi } from "@deskhand/protocol";
import type { Command } from "commander";
import { allowDashText } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { listOr } from "../console/output.ts";

export function addSearch(task: Command, { output, server, args }: Context): void {
  allowDashText(task.command("search"), args)
    .description(searchApi.tasks.summary)
    .argument("<text>", "words, which must all be there")
    .option("--project <name>", "only this project's")
    .option("--limit <count>", "how many to list, up to 200; by default, 20", Number)
    .action(async (text: string, options: { project?: string; limit?: number }) => {
      const query = { ...options, text };
      const [found, projects] = await Promise.all([
        server().call(searchApi.tasks, { query }),
        server().call(projectApi.list, {}),
      ]);
      if (!found.complete) output.warn("Threads are still being indexed, so some tasks may be missing.");
      const rows = found.matches.map(({ task: { id, projectId, stage, title }, excerpt }) => [
        ...[id, projectNameOf(projects, projectId), stage, title],
        excerpt ?? "",
      ]);
      output.result(found, () =>
        listOr("No task matches.", ["ID", "PROJECT", "STAGE", "TITLE", "IN THE THREAD"], rows),
      );
    });
}
