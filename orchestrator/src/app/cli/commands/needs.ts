import { cut, projectApi, taskApi, whoseNeed } from "@deskhand/protocol";
import type { Command } from "commander";
import type { Context } from "../console/context.ts";
import { oneLine } from "../console/harmless.ts";
import { listOr } from "../console/output.ts";

export function addNeeds(program: Command, { output, server }: Context): void {
  program
    .command("needs")
    .description(taskApi.needs.summary)
    .option("--everyone", "also those that wait for someone else, with their names")
    .action(async ({ everyone }: { everyone?: boolean }) => {
      const [tasks, projects] = await Promise.all([
        server().call(taskApi.needs, { query: { everyone } }),
        server().call(projectApi.list, {}),
      ]);
      const names = new Map(projects.map(({ id, name }) => [id, name]));
      const rows = tasks.map((task) => [
        task.id,
        names.get(task.projectId) ?? "",
        task.title,
        ...(everyone ? [whoseNeed(task)?.name ?? "any member"] : []),
        task.needs?.kind ?? "",
        oneLine(cut(task.needs?.text ?? "", 300)),
      ]);
      const head = ["ID", "PROJECT", "TITLE", ...(everyone ? ["WAITS FOR"] : []), "NEEDS", "DETAIL"];
      output.result(tasks, () => listOr(`Nothing needs ${everyone ? "anyone" : "you"}.`, head, rows));
    });
}
