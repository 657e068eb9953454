import { type Actor, type Environment, type EnvironmentLog, SETUP_PATH, SPECS_BRANCH } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { conflict } from "../../base/errors.ts";
import type { Jobs } from "../../base/jobs/jobs.ts";
import { atMost } from "../../base/patience.ts";
import type { Environments } from "../../services/environments/environments.ts";
import type { Git } from "../../services/git/context/git.ts";
import { findProject } from "../../work/projects/queries.ts";
import { NOTHING_WRITTEN, storedLog, unseen } from "./build-log.ts";
import type { Builds } from "./builds.ts";
import { BLANK, changesSince, scriptOf } from "./decide.ts";
import type { Recipe } from "./recipe.ts";

/** What a person does with an environment. `project` is an id or a name. */
export interface Controls {
  show(project: string): Promise<Environment>;
  log(project: string, seen: { build?: string; end?: number }): Promise<EnvironmentLog>;
  build(project: string, by: Actor): Promise<Environment>;
  drop(project: string, by: Actor): Promise<Environment>;
}

export interface ControlsNeeds {
  db: Db;
  git: Pick<Git, "refresh">;
  jobs: Pick<Jobs, "wake">;
  environments: Environments;
}

const FETCH_PATIENCE_MS = 15_000;

export function createControls(
  { db, git, jobs, environments }: ControlsNeeds,
  recipeOf: (projectId: string) => Promise<Recipe>,
  builds: Builds,
): Controls {
  const idOf = async (project: string) => (await findProject(db, project)).id;

  async function view({ projectId, source, canPrepare, inputs }: Recipe): Promise<Environment> {
    const { built: stored, failure, wantedBy } = (await environments.find(projectId)) ?? BLANK;
    const built =
      stored?.inputs.place === inputs.place && (await environments.archives.isThere(stored)) ? stored : null;
    return {
      state: wantedBy ? "building" : failure ? "failed" : built ? "ready" : "none",
      source,
      canPrepare,
      builtAt: built && new Date(built.at).toISOString(),
      bytes: built?.bytes ?? null,
      outdated: built && changesSince(built, inputs),
      waiting: wantedBy && builds.waitingOf(projectId),
      failure: failure && { at: new Date(failure.at).toISOString(), reason: failure.reason },
    };
  }

  return {
    show: async (project) => view(await recipeOf(await idOf(project))),

    async log(project, seen) {
      const id = await idOf(project);
      const building = !!(await environments.find(id))?.wantedBy;
      const written = builds.logOf(id)?.read() ?? (building ? NOTHING_WRITTEN : await storedLog(db, id));
      return { ...unseen(written, seen), building };
    },

    async build(project, by) {
      const id = await idOf(project);
      await atMost(FETCH_PATIENCE_MS, git.refresh(id));
      const recipe = await recipeOf(id);
      if (recipe.source === "none") {
        const prepare = recipe.canPrepare ? ", or turn on the setting prepare to use the startup script" : "";
        throw conflict(
          "nothing_to_build",
          `There is nothing to build. Add a setup script (${SETUP_PATH} on ${SPECS_BRANCH})${prepare}.`,
        );
      }
      await builds.stop(id, "A newer build was asked for.", ({ key }) => key === recipe.key);
      await environments.change(
        id,
        () => ({
          wantedBy: "person",
          usedAt: new Date(),
          script: scriptOf(recipe),
          deed: ["environment.build", "Asked for the environment to be built."],
        }),
        by,
      );
      jobs.wake(builds.job, id);
      return view(recipe);
    },

    async drop(project, by) {
      const recipe = await recipeOf(await idOf(project));
      // With no use on record it is not built again until a task starts, or the script changes.
      await environments.change(
        recipe.projectId,
        () => ({ ...BLANK, script: scriptOf(recipe), deed: ["environment.drop", "Dropped the environment."] }),
        by,
      );
      await builds.stop(recipe.projectId, "The environment was dropped.");
      return view(recipe);
    },
  };
}
