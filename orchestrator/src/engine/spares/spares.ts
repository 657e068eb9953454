import { isDeepStrictEqual } from "node:util";
import { projectApi, type Topic } from "@deskhand/protocol";
import type { Job, Jobs } from "../../base/jobs/jobs.ts";
import { done, handle } from "../../base/routes/handler.ts";
import type { Feature } from "../../work/feature.ts";
import { findProject } from "../../work/projects/queries.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { repositoriesOfTask } from "../../work/tasks/repositories.ts";
import { createPool, type Pool, type PoolDependencies } from "./pool.ts";
import { recentProjects } from "./recent.ts";
import { type Recipe, type RecipeDependencies, recipeOf } from "./recipe.ts";

export interface Spares extends Pick<Pool, "expect"> {
  /** The returned function takes a spare for the task and gives its id, if there is one that suits it. */
  findFor(taskId: string): ReturnType<Pool["find"]>;
}

interface Dependencies extends RecipeDependencies, Omit<PoolDependencies, "recipeOf" | "recentProjects"> {
  jobs: Pick<Jobs, "wake">;
}

const OUTDATING: Topic[] = [
  "projects",
  "providers",
  "secrets",
  "integrations",
  "skills",
  "environment",
  "installation",
];
/** A change of `network` that names no task is one of the server's registries. */
const isOutdating = ({ topic, id }: { topic: Topic; id: string | null }) =>
  OUTDATING.includes(topic) || (topic === "network" && id === null);

const TEND_MS = 10_000;
/** Only for a change that was not heard of. A task never gets an outdated spare, since it reads the recipe itself. */
const RECIPES_MS = 60_000;

const identities = (repositories: Recipe["groundwork"]["repositories"]) =>
  repositories.map(({ name, url, primary }) => ({ name, url, primary }));

export function createSpares(dependencies: Dependencies): Feature & Spares {
  const { db, jobs } = dependencies;
  const warmedAt = new Map<string, number>();
  const pool = createPool({
    ...dependencies,
    recipeOf: (projectId) => recipeOf(dependencies, projectId),
    recentProjects: () => recentProjects(db, warmedAt),
  });
  const tend: Job = { name: "spares", everyMs: TEND_MS, atStart: true, run: pool.tend };
  const recipes: Job = {
    name: "spare-recipes",
    everyMs: RECIPES_MS,
    wakesOn: (change) => change.type === "changed" && isOutdating(change),
    run: () => pool.dropOutdated().then(() => jobs.wake(tend)),
  };

  return {
    jobs: [tend, recipes],
    routes: [
      handle(projectApi.warm, async ({ params }) => {
        warmedAt.set((await findProject(db, params.project)).id, Date.now());
        jobs.wake(tend);
        return done();
      }),
    ],
    close: pool.close,
    expect(projectId) {
      // The task itself may be deleted before the next spare is chosen.
      warmedAt.set(projectId, Date.now());
      return pool.expect(projectId);
    },
    async findFor(taskId) {
      const task = await findTask(db, taskId);
      // A spare has the project's integrations, and the placeholders of its secrets.
      if (task.reviewOf) return () => undefined;
      // An older task may have pinned other repositories than the project has now.
      return pool.find(task.projectId, async ({ groundwork }) =>
        isDeepStrictEqual(identities(groundwork.repositories), identities(await repositoriesOfTask(db, task))),
      );
    },
  };
}
