import { plural } from "@deskhand/protocol";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import { requireInstallation } from "../../backup/home.ts";
import { confirm } from "../../client/input.ts";
import { runningServer } from "../../client/server.ts";
import type { Context } from "../console/context.ts";

export function addBackup(program: Command, { output, settings }: Context): void {
  program
    .command("backup <file>")
    .description("Save this installation's database and data folder to a file, secrets included")
    .action(async (file: string) => {
      const { backUp } = await import("../../backup/backup.ts");
      const saved = await backUp(settings(), file, output.tell);
      if (saved.skipped.length > 0) output.warn(`Left out, as not Deskhand's: ${saved.skipped.join(", ")}`);
      output.result(saved, ({ path, size }) => {
        const megabytes = (size / 1024 / 1024).toFixed(1);
        return `Saved ${path} (${megabytes} MB). It holds the encryption key, so keep it private.`;
      });
    });

  program
    .command("restore <file>")
    .description("Make a new or empty data folder out of a backup")
    .action(async (file: string) => {
      const { restore } = await import("../../backup/restore.ts");
      output.result(await restore(settings(), file, output.tell), ({ home, projects, tasks, createdAt }) => {
        const what = `${plural(projects, "project")} and ${plural(tasks, "task")}`;
        return `Restored ${what} to ${home}, as of ${createdAt}.\nStart the server there. Tasks resume from their checkpoints.`;
      });
    });

  program
    .command("uninstall")
    .description("Remove this installation's sandboxes and data folder")
    .option("--yes", "do not ask")
    .action(async (options: { yes?: boolean }) => {
      const { home, databaseUrl, bucket } = settings();
      requireInstallation(home);
      const running = runningServer(home);
      if (running)
        throw new UserError("server_running", `The server is running, as process ${running.pid}. Stop it first.`);
      await confirm(`delete ${home} with every project, task and sandbox, and any work not pushed`, options);
      const { uninstall } = await import("../../backup/uninstall.ts");
      const removed = await uninstall(settings(), output.tell);
      output.result(
        removed,
        ({ sandboxes }) => `Removed ${plural(sandboxes, "sandbox", "sandboxes")} and the data in ${home}.`,
      );
      if (removed.kept.length > 0) output.tell(`Left there, as not Deskhand's: ${removed.kept.join(", ")}`);
      if (databaseUrl) output.tell("The database at DATABASE_URL is left for you to drop.");
      if (bucket) output.tell("What is in DESKHAND_S3_BUCKET is left for you to delete.");
    });
}
