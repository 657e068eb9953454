import type { EnvironmentSource, ProjectSettings } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import type { Runtime } from "../../host/runtime/runtime.ts";
import { digest, type Environments } from "../../services/environments/environments.ts";
import type { Inputs } from "../../services/environments/tables.ts";
import type { Git } from "../../services/git/context/git.ts";
import type { Secrets } from "../../services/secrets/secrets.ts";
import { findSettings, repositoriesOf } from "../../work/projects/queries.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";
import type { StartupScripts } from "../startup/startup.ts";
import { createDependencyReader } from "./dependency-files.ts";

/** What a project's environment would be built from now. */
export interface Recipe {
  projectId: string;
  source: EnvironmentSource;
  script: string | null;
  canPrepare: boolean;
  /** The tools that the base branches name. */
  toolchains: string[];
  settings: ProjectSettings;
  repositories: RepositoryRow[];
  inputs: Inputs;
  /** A digest of the inputs, and of all else that might make a failed build succeed. */
  key: string;
}

export interface RecipeNeeds {
  db: Db;
  git: Git;
  runtime: Pick<Runtime, "system">;
  environments: Pick<Environments, "placeOf">;
  secrets: Pick<Secrets, "list">;
  startup: Pick<StartupScripts, "read">;
  setup: Pick<StartupScripts, "read">;
}

export function createRecipes(needs: RecipeNeeds): (projectId: string) => Promise<Recipe> {
  const { db, runtime, environments } = needs;
  const dependenciesOf = createDependencyReader(needs.git);
  const scriptOf = async (kind: "setup" | "startup", projectId: string) => {
    const { script } = await needs[kind].read(projectId);
    return script.trim() ? script : null;
  };

  return async (projectId) => {
    const settings = await findSettings(db, projectId);
    const repositories = await repositoriesOf(db, projectId);
    const dependencies = await Promise.all(repositories.map(dependenciesOf));
    const secrets = await needs.secrets.list(projectId);
    const setup = await scriptOf("setup", projectId);
    const startup = setup === null ? await scriptOf("startup", projectId) : null;

    const script = setup ?? (settings.prepare ? startup : null);
    const toolchains = dependencies.flatMap((each) => each.toolchains);
    const unscripted = toolchains.length > 0 ? "toolchains" : "none";
    const source = script === null ? unscripted : setup === null ? "startup" : "setup";
    const { variables, files, profile, networkMode, allowRegistries, allowedHosts, memoryMb, diskMb } = settings;
    const inputs = {
      place: environments.placeOf(repositories),
      script: digest([source, script]),
      dependencies: digest(dependencies.map((each) => each.digest)),
      settings: digest([
        variables,
        files,
        profile,
        secrets.map(({ placeholder }) => placeholder),
        repositories.map(({ baseBranch }) => baseBranch),
      ]),
      image: digest(runtime.system.image),
    };
    const key = digest([inputs, networkMode, allowRegistries, allowedHosts, memoryMb, diskMb, secrets]);
    return {
      projectId,
      source,
      script,
      canPrepare: startup !== null && !settings.prepare,
      toolchains,
      settings,
      repositories,
      inputs,
      key,
    };
  };
}
