import { type Invitation, meApi, sessionApi, signOnApi, type User, userApi } from "@deskhand/protocol";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import { confirm } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { parseDuration } from "../console/duration.ts";
import { fields, listOr, table, when } from "../console/output.ts";

const EXPIRES = ["--expires <duration>", "how long the link lasts; by default 7d, and at most 30d"] as const;

export function addUser(program: Command, context: Context): void {
  addPeople(program.command("user").description("Manage the people who may sign in"), context);
  addSessions(program.command("session").description("Manage signed-in browsers"), context);
  program
    .command("whoami")
    .description("Show whom the token stands for, and on which server")
    .action(() =>
      context.show(meApi.show, {}, ({ person, admin }) =>
        fields([
          ["Person", `${person.name}${admin ? " (administrator)" : ""}`],
          ["Server", context.server().url],
        ]),
      ),
    );
}

function wayIn({ signOn, invitedUntil }: User): string {
  if (!invitedUntil) return signOn ? "single sign-on" : "link";
  return Date.parse(invitedUntil) > Date.now() ? `invited until ${when(invitedUntil)}` : "invitation expired";
}

function addPeople(user: Command, { show }: Context): void {
  const link = ({ url }: Invitation) => url;

  user
    .command("add <name>")
    .description(userApi.add.summary)
    .option("--email <address>", "for their commits and notifications")
    .option("--admin", "make them an administrator")
    .option(...EXPIRES, parseDuration)
    .action((name: string, { email, admin, expires }: { email?: string; admin?: boolean; expires?: number }) =>
      show(userApi.add, { body: { name, email, admin, seconds: expires } }, link),
    );

  user
    .command("list")
    .description(userApi.list.summary)
    .action(() =>
      show(userApi.list, {}, (all) =>
        table([
          ["NAME", "EMAIL", "ADMIN", "SIGNS IN BY", "SEEN"],
          ...all.map((one) => [one.name, one.email ?? "", one.admin ? "yes" : "no", wayIn(one), when(one.seenAt, "")]),
        ]),
      ),
    );

  user
    .command("set <name>")
    .description(userApi.update.summary)
    .option("--name <name>", "their new name")
    .option("--email <address>", "their new address")
    .option("--admin", "make them an administrator")
    .option("--no-admin", "make them no longer one")
    .action((name: string, body: { name?: string; email?: string; admin?: boolean }) => {
      if (Object.keys(body).length === 0) throw new UserError("usage", "Give --name, --email, --admin or --no-admin.");
      return show(userApi.update, { user: name, body }, (saved) => `Saved ${saved.name}.`);
    });

  user
    .command("invite <name>")
    .description(userApi.invite.summary)
    .option(...EXPIRES, parseDuration)
    .action((name: string, { expires }: { expires?: number }) =>
      show(userApi.invite, { user: name, body: { seconds: expires } }, link),
    );

  user
    .command("unlink <name>")
    .description(signOnApi.unlink.summary)
    .action((name: string) => show(signOnApi.unlink, { user: name }, () => `Unlinked ${name}.`));

  user
    .command("remove <name>")
    .description(userApi.remove.summary)
    .option("--yes", "do not ask")
    .action(async (name: string, options: { yes?: boolean }) => {
      await confirm(`remove ${name}, and end their sessions, tokens and roles`, options);
      await show(userApi.remove, { user: name }, () => `Removed ${name}.`);
    });
}

function addSessions(session: Command, { show }: Context): void {
  const whose = ["--user <name>", "whose; by default, the first administrator's"] as const;

  session
    .command("list")
    .description(sessionApi.list.summary)
    .option(...whose)
    .action((query: { user?: string }) =>
      show(sessionApi.list, { query }, (all) =>
        listOr(
          "There are no sessions.",
          ["ID", "BROWSER", "FROM", "BEGAN", "USED", "EXPIRES"],
          all.map((one) => [
            one.id,
            one.device,
            one.address ?? "",
            ...[one.createdAt, one.usedAt, one.expiresAt].map((time) => when(time)),
          ]),
        ),
      ),
    );

  session
    .command("revoke <id>")
    .description(sessionApi.revoke.summary)
    .action((id: string) => show(sessionApi.revoke, { session: id }, () => `Revoked ${id}.`));

  session
    .command("revoke-all")
    .description("End all of a person's sessions, sign-in links and invitation")
    .option(...whose)
    .action((query: { user?: string }) => show(sessionApi.revokeAll, { query }, () => "Revoked them all."));
}
