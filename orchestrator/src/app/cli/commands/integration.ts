import { type Integration, type IntegrationAccess, integrationApi } from "@deskhand/protocol";
import { type Command, Option } from "commander";
import { UserError } from "../../../base/errors.ts";
import { oneLine } from "../../../base/untrusted.ts";
import { readSecret } from "../../client/credential.ts";
import { confirm } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { listOr } from "../console/output.ts";

interface AccessOptions {
  tokenFile?: string;
  header?: string;
  oauth?: boolean;
  clientId?: string;
  clientSecretFile?: string;
  scope?: string;
}

async function readAccess(options: AccessOptions): Promise<IntegrationAccess> {
  const { tokenFile, header, oauth, clientId, clientSecretFile, scope } = options;
  if (header && !tokenFile) throw new UserError("usage", "--header goes with --token-file.");
  if (oauth) {
    return { kind: "oauth", clientId, scope, clientSecret: clientSecretFile && (await readSecret(clientSecretFile)) };
  }
  if (clientId || clientSecretFile || scope) throw new UserError("usage", "A client and a scope go with --oauth.");
  return tokenFile ? { kind: "token", token: await readSecret(tokenFile), header } : { kind: "none" };
}

export function addIntegration(program: Command, { output, server, show }: Context): void {
  const command = program.command("integration").description("Give agents the tools of remote MCP servers");
  const signIn = (project: string, integration: string) =>
    server().call(integrationApi.signIn, { project, integration });
  const invite = ({ url }: { url: string }) => `Open this address within 15 minutes to sign in:\n${url}`;

  command
    .command("add <project> <name> <url>")
    .description(integrationApi.connect.summary)
    .option("--token-file <file>", "a token; - reads standard input")
    .option("--header <name>", "send the token in this header, and not as a bearer token")
    .addOption(new Option("--oauth", "sign in with a browser").conflicts("tokenFile"))
    .option("--client-id <id>", "an OAuth client that you registered yourself")
    .option("--client-secret-file <file>", "that client's secret; - reads standard input")
    .option("--scope <scope>", "the OAuth scope; by default, what the server asks for")
    .action(async (project: string, integration: string, url: string, options: AccessOptions) => {
      const body = { url, access: await readAccess(options) };
      const added = await server().call(integrationApi.connect, { project, integration, body });
      if (!added.signedOut) return output.result(added, describeTools);
      const begun = await signIn(project, integration);
      output.result({ ...added, signInUrl: begun.url }, () => invite(begun));
    });

  command
    .command("sign-in <project> <name>")
    .description(integrationApi.signIn.summary)
    .action(async (project: string, name: string) => output.result(await signIn(project, name), invite));

  command
    .command("list <project>")
    .description(integrationApi.list.summary)
    .action((project: string) => show(integrationApi.list, { project }, describe));

  command
    .command("check <project> <name>")
    .description(integrationApi.check.summary)
    .action(async (project: string, integration: string) => {
      const checked = await server().call(integrationApi.check, { project, integration });
      if (checked.problem) throw new UserError("integration_failed", checked.problem);
      output.result(checked, describeTools);
    });

  for (const [verb, enabled, description] of [
    ["enable", true, "Offer one of an integration's tools to agents again"],
    ["disable", false, "Withhold one of an integration's tools from agents"],
  ] as const) {
    command
      .command(`${verb} <project> <name> <tool>`)
      .description(description)
      .action(async (project: string, integration: string, name: string) => {
        const body = { name, enabled };
        await show(integrationApi.setTool, { project, integration, body }, describeTools);
      });
  }

  command
    .command("remove <project> <name>")
    .description(integrationApi.remove.summary)
    .option("--yes", "do not ask")
    .action(async (project: string, integration: string, options: { yes?: boolean }) => {
      await confirm(`forget the integration ${integration} and its credential`, options);
      await show(integrationApi.remove, { project, integration }, () => `Removed ${integration}.`);
    });
}

function describe(integrations: Integration[]): string {
  const rows = integrations.map(({ name, url, tools, signedOut, problem }) => [
    name,
    url,
    `${tools.filter(({ enabled }) => enabled).length} of ${tools.length}`,
    problem ?? (signedOut ? "Not signed in" : "Connected"),
  ]);
  return listOr("There are no integrations.", ["NAME", "ADDRESS", "TOOLS", "STATE"], rows);
}

function describeTools({ name, tools }: Integration): string {
  const rows = tools.map((tool) => [tool.name, tool.enabled ? "on" : "off", oneLine(tool.description, 80)]);
  return listOr(`${name} is connected, and has no tools.`, ["TOOL", "OFFERED", "DOES"], rows);
}
