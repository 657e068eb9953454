import { listUnsaved, taskApi } from "@deskhand/protocol";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import { confirm } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { describeTask } from "../console/describe.ts";
import { waitForTask } from "../console/wait.ts";

export function addVolume(task: Command, context: Context): void {
  const { output, server, show } = context;

  task
    .command("discard <id>")
    .description(taskApi.discard.summary)
    .option("--yes", "do not ask")
    .action(async (id: string, options: { yes?: boolean }) => {
      const { unsaved } = (await server().call(taskApi.show, { task: id })).sandbox;
      if (!unsaved) throw new UserError("nothing_kept", `No volume is being kept for task ${id}.`);
      await confirm(`destroy the volume of task ${id}`, options, `It holds the only copy of ${listUnsaved(unsaved)}.`);
      await server().call(taskApi.discard, { task: id, body: { paths: unsaved.items.map(({ path }) => path) } });
      output.result(await waitForTask(context, id, {}), describeTask);
    });

  task
    .command("restore <id>")
    .description(taskApi.restore.summary)
    .action((id: string) => show(taskApi.restore, { task: id }, describeTask));
}
