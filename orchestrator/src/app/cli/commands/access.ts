import { type AuditEntry, auditApi, describeActor, shareApi, TokenScope, tokenApi } from "@deskhand/protocol";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Context } from "../console/context.ts";
import { parseDuration } from "../console/duration.ts";
import { listOr } from "../console/output.ts";

const when = (time: string | null) => (time ? `${time.slice(0, 19)}Z` : "never");

export function addAccess(program: Command, context: Context): void {
  addTokens(program.command("token").description("Manage named API tokens"), context);
  addShares(program.command("share").description("Manage view-only links to tasks"), context);
  addAudit(program, context);
}

function addTokens(token: Command, { output, server, show }: Context): void {
  token
    .command("create <name>")
    .description(tokenApi.create.summary)
    .addOption(new Option("--scope <scope>", "what it may do").choices(TokenScope.options).default("full"))
    .option("--expires <duration>", "such as 12h or 90d; by default, never", parseDuration)
    .action((name: string, { scope, expires }: { scope: TokenScope; expires?: number }) =>
      show(tokenApi.create, { body: { name, scope, seconds: expires } }, ({ secret }) => secret),
    );

  token
    .command("list")
    .description(tokenApi.list.summary)
    .action(async () => {
      const all = await server().call(tokenApi.list, {});
      const rows = all.map((one) => [one.name, one.scope, when(one.createdAt), when(one.usedAt), when(one.expiresAt)]);
      output.result(all, () =>
        listOr("There are no named tokens.", ["NAME", "SCOPE", "MADE", "USED", "EXPIRES"], rows),
      );
    });

  token
    .command("revoke <name>")
    .description(tokenApi.revoke.summary)
    .action((name: string) => show(tokenApi.revoke, { token: name }, () => `Revoked "${name}".`));
}

function addShares(share: Command, { output, server, show }: Context): void {
  share
    .command("create <task>")
    .description(shareApi.create.summary)
    .option("--expires <duration>", "such as 30m or 7d; by default 24h, and at most 30d", parseDuration)
    .action((task: string, { expires }: { expires?: number }) =>
      show(shareApi.create, { task, body: { seconds: expires } }, ({ url }) => url),
    );

  share
    .command("list [task]")
    .description(shareApi.list.summary)
    .action(async (task?: string) => {
      const all = await server().call(shareApi.list, { query: { task } });
      const rows = all.map((one) => [
        one.id,
        one.taskId,
        one.taskTitle,
        one.createdBy,
        when(one.usedAt),
        when(one.expiresAt),
      ]);
      output.result(all, () => listOr("There are no links.", ["ID", "TASK", "TITLE", "BY", "USED", "EXPIRES"], rows));
    });

  share
    .command("revoke <id>")
    .description(shareApi.revoke.summary)
    .action((id: string) => show(shareApi.revoke, { share: id }, () => `Revoked ${id}.`));
}

function parseLimit(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Expected a whole number above 0.");
  return Number(text);
}

function addAudit(program: Command, { output, server }: Context): void {
  program
    .command("audit")
    .description("Print the audit log, newest first")
    .option("--action <action>", "such as plan.approve, or token for all that start so")
    .option("--actor <name>", "Owner, Deskhand, or a token's name")
    .option("--project <project>", "only what was done in this project")
    .option("--task <id>", "only what was done to this task")
    .option("--search <text>", "only entries that hold this text")
    .option("--limit <count>", "how many entries", parseLimit, 100)
    .action(async ({ limit, ...filter }: { limit: number }) => {
      const entries: AuditEntry[] = [];
      for (let more = true; more && entries.length < limit; ) {
        const query = { ...filter, before: entries.at(-1)?.id, limit: Math.min(500, limit - entries.length) };
        const page = await server().call(auditApi.list, { query });
        entries.push(...page.entries);
        more = page.more;
      }
      const rows = entries.map(({ createdAt, actor, action, where, text }) => [
        when(createdAt),
        describeActor(actor),
        actor.address ?? "",
        action,
        where ? `${where}: ${text}` : text,
      ]);
      output.result(entries, () => listOr("There are no entries.", ["TIME", "WHO", "FROM", "ACTION", "WHAT"], rows));
    });
}
