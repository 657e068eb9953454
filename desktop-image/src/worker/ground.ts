import type { Groundwork } from "@deskhand/protocol/link";
import { makeEnvironment } from "./environment.ts";
import type { Place } from "./exec.ts";
import type { Emit } from "./link/keeper.ts";
import { createWorkspace } from "./workspace/workspace.ts";

/** Readies a sandbox that has no task: the base branches, the project's files, and what commands run with. */
export async function layGround(groundwork: Groundwork, home: string, emit: Emit): Promise<Place> {
  const assignment = { ...groundwork, branch: null, planFolder: null };
  const workspace = createWorkspace({ assignment, home, emit });
  const [environment] = await Promise.all([makeEnvironment(assignment, home), workspace.ground()]);
  return { directory: workspace.directory, environment };
}
