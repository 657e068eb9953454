import { automationApi, cut, projectApi, projectNameOf, taskApi, whoseNeed } from "@deskhand/protocol";
import type { Command } from "commander";
import type { Context } from "../console/context.ts";
import { listOr } from "../console/output.ts";

export function addNeeds(program: Command, { output, server }: Context): void {
  program
    .command("needs")
    .description(taskApi.needs.summary)
    .option("--everyone", "also those that wait for someone else, with their names")
    .action(async ({ everyone }: { everyone?: boolean }) => {
      const [tasks, automations, projects] = await Promise.all([
        server().call(taskApi.needs, { query: { everyone } }),
        server().call(automationApi.needs, {}),
        server().call(projectApi.list, {}),
      ]);
      const whom = (name: string) => (everyone ? [name] : []);
      const rows = [
        ...tasks.map((task) => [
          ...[task.id, projectNameOf(projects, task.projectId), task.title],
          ...whom(whoseNeed(task)?.name ?? "any member"),
          ...[task.needs?.kind ?? "", cut(task.needs?.text ?? "", 300)],
        ]),
        ...automations.map(({ id, projectId, name, paused }) => [
          ...[id, projectNameOf(projects, projectId), name],
          ...whom("you"),
          ...["automation", `Paused. ${paused}`],
        ]),
      ];
      const head = ["ID", "PROJECT", "TITLE", ...whom("WAITS FOR"), "NEEDS", "DETAIL"];
      output.result(tasks, () => listOr(`Nothing needs ${everyone ? "anyone" : "you"}.`, head, rows));
    });
}
