import { CUSTOM_AGENT, describeLostPushes, describeLostVolumes, projectApi } from "@deskhand/protocol";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import { isHttp, isPath, resolveUrl } from "../../../work/projects/urls.ts";
import { type CredentialOptions, readCredential, withCredentialOptions } from "../../client/credential.ts";
import { confirm } from "../../client/input.ts";
import { readAssignments, settingKeys } from "../console/assignments.ts";
import type { Context } from "../console/context.ts";
import { describeKeptSpecs, describeProject, describeProjects } from "../console/describe.ts";
import { passOn } from "../console/output.ts";
import { allTasks } from "../console/pages.ts";
import { addMember } from "./project-member.ts";
import { addRepository } from "./project-repository.ts";
import { addSuggest, suggestCommand } from "./project-suggest.ts";
import { addProjectUsage } from "./usage.ts";

interface AddOptions extends CredentialOptions {
  provider?: string;
  model?: string;
  agent?: string;
  agentCommand?: string;
  ask?: boolean;
  branch?: string;
}

export function addProject(program: Command, context: Context): void {
  const { output, server, show } = context;
  const project = program.command("project").description("Add and set up projects");

  withCredentialOptions(project.command("add <name> [git-url...]"))
    .description("Add a project. Its first repository is the primary one")
    .option("--branch <name>", "the primary repository's base branch; by default, its own default")
    .option("--provider <name>", "the model provider")
    .option("--model <name>", "the model")
    .option("--agent <name>", "the agent program")
    .option("--agent-command <command>", "an ACP command of your own, for the agent custom")
    .option("--ask", "the agent asks before it runs a command")
    .action(async (name: string, urls: string[], options: AddOptions) => {
      const { provider, model, agentCommand, branch } = options;
      const agent = options.agent ?? (agentCommand && CUSTOM_AGENT);
      const permissions = options.ask ? ("ask" as const) : undefined;
      const folder = server().local ? process.cwd() : undefined;
      const credential = await readCredential(options);
      const fits = (url: string) => (credential?.kind === "token" ? isHttp(url) : !isHttp(url) && !isPath(url));
      if (credential && !urls.some(fits)) {
        throw new UserError("usage", "A token goes with an HTTPS address, and a key with an SSH address.");
      }
      const repositories = urls.map((url, index) => ({
        url: resolveUrl(url, folder),
        baseBranch: index === 0 ? branch : undefined,
        credential: fits(url) ? credential : undefined,
      }));
      const body = { name, repositories, settings: { provider, model, agent, agentCommand, permissions } };
      await show(projectApi.create, { body }, describeProject);
      if (urls.length > 0) output.tell(`\nTo see the set-up that its files suggest, run: ${suggestCommand(name)}`);
    });

  project
    .command("list")
    .description(projectApi.list.summary)
    .action(() => show(projectApi.list, {}, describeProjects));

  project
    .command("show <name>")
    .description(projectApi.show.summary)
    .action((name: string) => show(projectApi.show, { project: name }, describeProject));

  project
    .command("set <name> <key=value...>")
    .description(projectApi.update.summary)
    .addHelpText("after", `\nKeys: ${settingKeys.join(", ")}.\nKEY= restores the default, and KEY@=FILE reads a file.`)
    .action(async (name: string, assignments: string[]) => {
      const { id, settings } = await server().call(projectApi.show, { project: name });
      const body = await readAssignments(assignments, settings);
      await show(projectApi.update, { project: id, body }, describeProject);
    });

  addRepository(project, context);
  addMember(project, context);
  addSuggest(project, context);

  project
    .command("export <name>")
    .description("Print a project as YAML, without its secrets")
    .action(async (name: string) => {
      const exported = await server().call(projectApi.export, { project: name });
      if (output.isJson()) output.result(exported, ({ yaml }) => yaml);
      else await passOn(process.stdout)(Buffer.from(exported.yaml));
    });

  project
    .command("delete <name>")
    .description(projectApi.remove.summary)
    .option("--yes", "do not ask")
    .action(async (name: string, options: { yes?: boolean }) => {
      const found = await server().call(projectApi.show, { project: name });
      const { id } = found;
      const tasks = await allTasks(server(), { project: id });
      const pushes = tasks.flatMap(({ pushes }) => pushes);
      const lost = [describeLostPushes(pushes), describeLostVolumes(tasks), describeKeptSpecs(found)]
        .filter(Boolean)
        .join(" ");
      await confirm(
        `delete the project "${name}" with its tasks, their sandboxes and any work not pushed`,
        options,
        lost,
      );
      await show(projectApi.remove, { project: id }, () => `Deleted the project "${name}".`);
    });

  addProjectUsage(project, context);
}
