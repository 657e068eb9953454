import {
  type AuditEntry,
  auditApi,
  describeActor,
  meApi,
  type NewToken,
  projectApi,
  shareApi,
  type Token,
  TokenScope,
  tokenApi,
} from "@deskhand/protocol";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Context } from "../console/context.ts";
import { parseDuration } from "../console/duration.ts";
import { listOr, when } from "../console/output.ts";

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
    .option("--user <user>", "whose it is, for an administrator to say; by default, yours")
    .option("--project <project>", "the one project that it may reach")
    .option("--read-only", "it may change nothing")
    .action((name: string, { expires, ...reach }: Omit<NewToken, "name" | "seconds"> & { expires?: number }) =>
      show(tokenApi.create, { body: { name, seconds: expires, ...reach } }, ({ secret }) => secret),
    );

  token
    .command("list")
    .description(tokenApi.list.summary)
    .action(async () => {
      const [all, { team }] = await Promise.all([server().call(tokenApi.list, {}), server().call(meApi.show, {})]);
      const projects = all.some(({ projectId }) => projectId) ? await server().call(projectApi.list, {}) : [];
      const reachOf = ({ scope, readOnly, projectId }: Token) => {
        const project = projects.find(({ id }) => id === projectId)?.name ?? projectId;
        return `${readOnly ? "read" : scope}${project ? ` in ${project}` : ""}`;
      };
      const rows = all.map((one) => [
        ...(team ? [one.name, one.person.name, one.id] : [one.name]),
        ...[reachOf(one), when(one.createdAt), when(one.usedAt), when(one.expiresAt)],
      ]);
      const heads = [...(team ? ["NAME", "PERSON", "ID"] : ["NAME"]), "SCOPE", "MADE", "USED", "EXPIRES"];
      output.result(all, () => listOr("There are no named tokens.", heads, rows));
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
