import {
  DeliveryState,
  type Project,
  projectApi,
  projectNameOf,
  type Webhook,
  type WebhookDelivery,
  type WebhookEvent,
  webhookApi,
} from "@deskhand/protocol";
import { type Command, Option } from "commander";
import { collect, confirm, textArgument } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { listOr, when } from "../console/output.ts";

export function addWebhook(program: Command, { output, server, show }: Context): void {
  const command = program.command("webhook").description("Send signed events to another system");

  command
    .command("add <url>")
    .description(webhookApi.add.summary)
    .option("--project <project>", "only this project's events; by default, those of all that you can see")
    .option("--event <type>", "only events of this type; repeat for more", collect)
    .action(async (url: string, { project, event }: { project?: string; event?: WebhookEvent[] }) =>
      show(
        webhookApi.add,
        { body: { url: await textArgument(url), project, events: event } },
        ({ id, secret }) => `Added the webhook ${id}. Its secret is not shown again:\n${secret}`,
      ),
    );

  command
    .command("list")
    .description(webhookApi.list.summary)
    .action(async () => {
      const [webhooks, projects] = await Promise.all([
        server().call(webhookApi.list, {}),
        server().call(projectApi.list, {}),
      ]);
      output.result(webhooks, () => describe(webhooks, projects));
    });

  command
    .command("test <id>")
    .description(webhookApi.test.summary)
    .action((webhook: string) =>
      show(webhookApi.test, { webhook }, () => `Queued. "deskhand webhook log ${webhook}" shows how it went.`),
    );

  command
    .command("log <id>")
    .description(webhookApi.log.summary)
    .addOption(new Option("--state <state>", "only those in this state").choices(DeliveryState.options))
    .option("--before <delivery>", "only those older than this one")
    .action((webhook: string, query: { state?: DeliveryState; before?: string }) =>
      show(webhookApi.log, { webhook, query }, describeLog),
    );

  command
    .command("resend <id> <delivery>")
    .description(webhookApi.sendAgain.summary)
    .action((webhook: string, delivery: string) => show(webhookApi.sendAgain, { webhook, delivery }, () => "Queued."));

  command
    .command("resume <id>")
    .description(webhookApi.resume.summary)
    .action((webhook: string) => show(webhookApi.resume, { webhook }, () => `Resumed ${webhook}.`));

  command
    .command("remove <id>")
    .description(webhookApi.remove.summary)
    .option("--yes", "do not ask")
    .action(async (webhook: string, options: { yes?: boolean }) => {
      await confirm(`remove the webhook ${webhook}, with its log and what waits to be sent`, options);
      await show(webhookApi.remove, { webhook }, () => `Removed ${webhook}.`);
    });
}

function describe(webhooks: Webhook[], projects: Project[]): string {
  const rows = webhooks.map(({ id, url, projectId, events, paused, problem }) => [
    // A project that its person can no longer see has no name.
    ...[id, url, projectId ? projectNameOf(projects, projectId) || projectId : "all", events?.join(", ") ?? "all"],
    paused ? `Paused. ${paused}` : (problem ?? "Active"),
  ]);
  return listOr("There are no webhooks.", ["ID", "ADDRESS", "PROJECT", "EVENTS", "STATE"], rows);
}

function describeLog(log: WebhookDelivery[]): string {
  const rows = log.map(({ id, createdAt, type, state, attempts, problem }) => [
    ...[id, when(createdAt), type, state],
    ...[String(attempts), problem ?? ""],
  ]);
  return listOr("There are no deliveries.", ["ID", "AT", "TYPE", "STATE", "ATTEMPTS"], rows);
}
