import { type Forge, ForgeKind, forgeApi, type OwnForge, ownForgeApi } from "@deskhand/protocol";
import { Argument, type Command } from "commander";
import { readSecret } from "../../client/credential.ts";
import { confirm } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { listOr } from "../console/output.ts";

export function addForge(program: Command, { output, server, show }: Context): void {
  const forge = program.command("forge").description("Connect GitHub, GitLab, Gitea or Forgejo");

  forge
    .command("add")
    .description(forgeApi.connect.summary)
    .addArgument(new Argument("<kind>").choices([...ForgeKind.options, "forgejo"]))
    .argument("[url]", "its address; by default, github.com or gitlab.com")
    .requiredOption("--token-file <file>", "the access token; - reads standard input")
    .action(async (kind: ForgeKind | "forgejo", url: string | undefined, { tokenFile }: { tokenFile: string }) => {
      const body = { kind: kind === "forgejo" ? "gitea" : kind, url, token: await readSecret(tokenFile) } as const;
      await show(forgeApi.connect, { body }, ({ name, account }) => `Connected ${name} as ${account}.`);
    });

  forge
    .command("list")
    .description(forgeApi.list.summary)
    .action(() => show(forgeApi.list, {}, describeForges));

  forge
    .command("repos <name> [search]")
    .description(forgeApi.repositories.summary)
    .action(async (name: string, search = "") => {
      const { repositories, more, warning } = await server().call(forgeApi.repositories, { forge: name });
      const found = repositories.filter(({ path }) => path.toLowerCase().includes(search.toLowerCase()));
      if (more) output.warn("The forge has more repositories than are listed. Any of them can be added by its URL.");
      if (warning) output.warn(warning);
      const rows = found.map(({ path, url }) => [path, url]);
      output.result(found, () => listOr("No repositories.", ["REPOSITORY", "GIT URL"], rows));
    });

  forge
    .command("remove <name>")
    .description(forgeApi.remove.summary)
    .option("--yes", "do not ask")
    .action(async (name: string, options: { yes?: boolean }) => {
      await confirm(`forget ${name} and its token`, options);
      await show(forgeApi.remove, { forge: name }, () => `Removed ${name}.`);
    });

  const token = forge.command("token").description("Have your pull requests opened as you");
  token
    .command("set <name>")
    .description(ownForgeApi.connect.summary)
    .requiredOption("--token-file <file>", "the access token; - reads standard input")
    .action(async (name: string, { tokenFile }: { tokenFile: string }) => {
      const input = { forge: name, body: { token: await readSecret(tokenFile) } };
      await show(
        ownForgeApi.connect,
        input,
        ({ account }) => `Your pull requests on ${name} will be opened as ${account}.`,
      );
    });
  token
    .command("list")
    .description(ownForgeApi.list.summary)
    .action(() => show(ownForgeApi.list, {}, describeOwn));
  token
    .command("remove <name>")
    .description(ownForgeApi.remove.summary)
    .option("--yes", "do not ask")
    .action(async (name: string, options: { yes?: boolean }) => {
      await confirm(`forget your token for ${name}`, options);
      await show(ownForgeApi.remove, { forge: name }, () => `Removed your token for ${name}.`);
    });
}

function describeForges(forges: Forge[]): string {
  const none = 'No forges. Connect one with "deskhand forge add KIND [URL] --token-file FILE".';
  const stateOf = ({ problem, restUntil }: Forge) =>
    problem ? "token refused" : restUntil ? `rate limited until ${restUntil}` : "connected";
  const rows = forges.map((forge) => [forge.name, forge.kind, forge.account, stateOf(forge)]);
  return listOr(none, ["NAME", "KIND", "ACCOUNT", "STATE"], rows);
}

function describeOwn(forges: OwnForge[]): string {
  const rows = forges.map(({ name, account, problem }) => [name, account ?? "the shared one", problem ?? ""]);
  return listOr("An administrator has yet to connect a forge.", ["NAME", "ACCOUNT", "PROBLEM"], rows);
}
