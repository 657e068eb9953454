import type { Groundwork } from "@deskhand/protocol/link";
import { makeEnvironment } from "./environment.ts";
import type { Site } from "./environments/builder.ts";
import { furnish } from "./environments/restore.ts";
import type { Place } from "./exec.ts";
import type { Keeper } from "./link/keeper.ts";
import { installToolchains } from "./toolchains/toolchains.ts";
import { createWorkspace } from "./workspace/workspace.ts";

export type Ground = Place & Site;

/** Readies a sandbox that has no task: the environment, the base branches, the project's files, and the variables. */
export async function layGround(groundwork: Groundwork, home: string, { link, emit }: Keeper): Promise<Ground> {
  const assignment = { ...groundwork, branch: null, planFolder: null };
  const { directory, ground, tidy } = createWorkspace({ assignment, home, emit });
  const [environment] = await Promise.all([
    makeEnvironment(assignment, home),
    furnish(groundwork, { home, link, emit }, ground),
  ]);
  // A spare's task hears of its toolchains when it asks for them itself.
  const said: string[] = [];
  const installed = installToolchains({ home, project: groundwork, environment, say: (_, text) => said.push(text) });

  async function equip(log: (text: string) => void): Promise<NodeJS.ProcessEnv> {
    await installed;
    for (const text of said.splice(0)) log(`${text}\n`);
    return environment;
  }
  return { directory, environment, tidy, equip };
}
