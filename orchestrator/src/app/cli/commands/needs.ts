import { cut, projectApi, taskApi } from "@deskhand/protocol";
import type { Command } from "commander";
import type { Context } from "../console/context.ts";
import { oneLine } from "../console/harmless.ts";
import { listOr } from "../console/output.ts";

export function addNeeds(program: Command, { output, server }: Context): void {
  program
    .command("needs")
    .description(taskApi.needs.summary)
    .action(async () => {
      const [tasks, projects] = await Promise.all([
        server().call(taskApi.needs, {}),
        server().call(projectApi.list, {}),
      ]);
      const names = new Map(projects.map(({ id, name }) => [id, name]));
      const rows = tasks.map(({ id, projectId, title, needs }) => [
        id,
        names.get(projectId) ?? "",
        title,
        needs?.kind ?? "",
        oneLine(cut(needs?.text ?? "", 300)),
      ]);
      output.result(tasks, () => listOr("Nothing needs you.", ["ID", "PROJECT", "TITLE", "NEEDS", "DETAIL"], rows));
    });
}
