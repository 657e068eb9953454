import { GroupRule, projectApi, type SignOn, type SignOnChange, signOnApi } from "@deskhand/protocol";
import { Argument, type Command, Option } from "commander";
import { UserError } from "../../../base/errors.ts";
import { readSecret } from "../../client/credential.ts";
import { confirm } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { fields } from "../console/output.ts";

type Options = Pick<SignOnChange, "name" | "issuer" | "clientId" | "groupsClaim"> & {
  secretFile?: string;
  secret: boolean;
  domains?: string;
};

function describe({ redirectUri, provider }: SignOn): string {
  if (!provider) return `There is no single sign-on. The redirect address to register is ${redirectUri}`;
  return fields([
    ["Provider", provider.name],
    ["Issuer", provider.issuer],
    ["Client ID", provider.clientId],
    ["Redirect address", redirectUri],
    ["Allowed domains", provider.domains.join(", ") || "none, so only mapped groups and invited people get in"],
    ["Groups claim", provider.groupsClaim],
    ...provider.groups.map(({ group, role, project }): [string, string] => [
      `Group ${group}`,
      project ? `${role} of ${project}` : "administrator",
    ]),
  ]);
}

export function addSignOn(program: Command, { server, show }: Context): void {
  const signOn = program.command("sign-on").description("Manage single sign-on");

  signOn
    .command("show")
    .description(signOnApi.show.summary)
    .action(() => show(signOnApi.show, {}, describe));

  signOn
    .command("set")
    .description(signOnApi.set.summary)
    .option("--issuer <url>", "the provider's address")
    .option("--client-id <id>", "Deskhand's client ID there")
    .option("--secret-file <file>", "its client secret; - reads standard input")
    .addOption(new Option("--no-secret", "forget the secret, for a client that has none").conflicts("secretFile"))
    .option("--name <name>", "what the sign-in page calls the provider")
    .option("--domains <list>", "whose verified addresses may sign in, with commas between; * for everyone")
    .option("--groups-claim <claim>", "the claim that lists a person's groups; at first, groups")
    .action(async ({ secretFile, secret, domains, ...rest }: Options) => {
      const given = secretFile === undefined ? undefined : await readSecret(secretFile);
      const body = { ...rest, clientSecret: secret ? given : null, domains: domains?.split(/[\s,]+/).filter(Boolean) };
      await show(signOnApi.set, { body }, describe);
    });

  /** Replaces the rule for a group in a project or, with no project, the one that makes it administrators. */
  async function replaceRule(group: string, given: string | undefined, role?: GroupRule["role"]): Promise<void> {
    const { provider } = await server().call(signOnApi.show, {});
    if (!provider) throw new UserError("no_sign_on", 'Connect a provider first, with "deskhand sign-on set".');
    const project = given && (await server().call(projectApi.show, { project: given })).name;
    const groups = provider.groups.filter((rule) => rule.group !== group || rule.project !== project);
    if (role) groups.push({ group, role, project });
    else if (groups.length === provider.groups.length) {
      throw new UserError("no_rule", `There is no such rule for "${group}". "deskhand sign-on show" lists them.`);
    }
    await show(signOnApi.set, { body: { groups } }, describe);
  }

  signOn
    .command("map <group>")
    .addArgument(new Argument("<role>").choices(GroupRule.shape.role.options))
    .argument("[project]")
    .description("Give a group's people a role in a project, or make them administrators, at each sign-in")
    .action((group: string, role: GroupRule["role"], project?: string) => replaceRule(group, project, role));

  signOn
    .command("unmap <group> [project]")
    .description("Stop giving a group its role in a project or, with no project, making it administrators")
    .action((group: string, project?: string) => replaceRule(group, project));

  signOn
    .command("remove")
    .description(signOnApi.remove.summary)
    .option("--yes", "do not ask")
    .action(async (options: { yes?: boolean }) => {
      await confirm("forget the sign-on provider, with its secret, domains and groups", options);
      await show(signOnApi.remove, {}, () => "Disconnected single sign-on.");
    });
}
