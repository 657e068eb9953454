import { type NotificationSettings, notificationApi } from "@deskhand/protocol";
import { Argument, type Command, Option } from "commander";
import { confirm, textArgument } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { listOr } from "../console/output.ts";

export function addNotify(program: Command, { show }: Context): void {
  const command = program.command("notify").description("Be told of what needs you and what has finished");

  command
    .command("add")
    .description("Be notified by mail, or at a Slack-compatible address")
    .addArgument(new Argument("<kind>").choices(["mail", "chat"]))
    .argument("<address>", "- reads standard input, which keeps a chat's address out of the shell's history")
    .addOption(new Option("--only <what>", "by default, both").choices(["needs", "finished"]))
    .action(async (kind: "mail" | "chat", address: string, { only }: { only?: string }) => {
      const body = {
        kind,
        address: await textArgument(address),
        needs: only !== "finished",
        finished: only !== "needs",
      };
      await show(notificationApi.add, { body }, ({ id, name }) => `Added ${name}. Try "deskhand notify test ${id}".`);
    });

  command
    .command("list")
    .description(notificationApi.show.summary)
    .action(() => show(notificationApi.show, {}, describe));

  command
    .command("test <id>")
    .description(notificationApi.test.summary)
    .action((channel: string) => show(notificationApi.test, { channel }, () => "Sent."));

  command
    .command("remove <id>")
    .description(notificationApi.remove.summary)
    .option("--yes", "do not ask")
    .action(async (channel: string, options: { yes?: boolean }) => {
      await confirm(`stop notifying ${channel}`, options);
      await show(notificationApi.remove, { channel }, () => `Removed ${channel}.`);
    });
}

function describe({ channels }: NotificationSettings): string {
  const rows = channels.map(({ id, kind, name, needs, finished, problem }) => [
    ...[id, kind, name, [needs && "needs", finished && "finished"].filter(Boolean).join(", ")],
    problem ?? "",
  ]);
  return listOr("You are not notified anywhere.", ["ID", "KIND", "WHERE", "OF"], rows);
}
