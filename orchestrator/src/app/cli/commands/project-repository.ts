import { projectApi } from "@deskhand/protocol";
import { type Command, Option } from "commander";
import { resolveUrl } from "../../../work/projects/urls.ts";
import { type CredentialOptions, readCredential, withCredentialOptions } from "../../client/credential.ts";
import { confirm } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { describeKeptSpecs, describeProject } from "../console/describe.ts";

interface RepositoryOptions extends CredentialOptions {
  branch?: string;
  primary?: true;
  forgetCredential?: true;
  trust?: true;
}

export function addRepository(parent: Command, { server, show }: Context): void {
  const repo = parent.command("repo").description("Attach, change and detach a project's repositories");
  const withOptions = (command: Command) =>
    withCredentialOptions(command)
      .option("--branch <name>", "the base branch")
      .option("--primary", "make it the primary repository");

  withOptions(repo.command("add <project> <git-url>"))
    .description(projectApi.addRepository.summary)
    .action(async (project: string, given: string, options: RepositoryOptions) => {
      const url = resolveUrl(given, server().local ? process.cwd() : undefined);
      const credential = await readCredential(options);
      const body = { url, baseBranch: options.branch, primary: options.primary, credential };
      await show(projectApi.addRepository, { project, body }, describeProject);
    });

  withOptions(repo.command("set <project> <repository>"))
    .description(projectApi.updateRepository.summary)
    .addOption(new Option("--forget-credential", "remove its token or key").conflicts(["tokenFile", "sshKeyFile"]))
    .option("--trust", "as an administrator, let it use a private address and the server's credentials")
    .action(async (project: string, repository: string, options: RepositoryOptions) => {
      const credential = options.forgetCredential ? null : await readCredential(options);
      const body = { baseBranch: options.branch, primary: options.primary, credential, trusted: options.trust };
      await show(projectApi.updateRepository, { project, repository, body }, describeProject);
    });

  repo
    .command("remove <project> <repository>")
    .description(projectApi.removeRepository.summary)
    .option("--yes", "do not ask")
    .action(async (project: string, repository: string, options: { yes?: boolean }) => {
      const found = await server().call(projectApi.show, { project });
      const isPrimary = found.repositories.some(({ id, name, primary }) => primary && [id, name].includes(repository));
      const lost = isPrimary ? describeKeptSpecs(found) : "";
      await confirm(`detach ${repository} from "${project}", and delete its mirror and credential`, options, lost);
      await show(projectApi.removeRepository, { project, repository }, describeProject);
    });
}
