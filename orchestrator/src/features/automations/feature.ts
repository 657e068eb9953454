import type { Feature } from "../../work/feature.ts";
import { type AddressNeeds, addressRoute } from "./address.ts";
import { automationOf, quietNeed } from "./quiet.ts";
import { automationRoutes, type RoutesNeeds } from "./routes.ts";
import { createRunner, type RunnerNeeds } from "./runner.ts";
import type { Started } from "./start.ts";

export type AutomationsNeeds = RunnerNeeds & RoutesNeeds & AddressNeeds;

/** Prompts that start tasks by themselves. A trigger only stores a run, and a job starts and follows it. */
export function automations(needs: AutomationsNeeds, started: Started): Feature {
  const runner = createRunner(needs, started);
  return {
    routes: [...automationRoutes(needs, runner), addressRoute(needs)],
    jobs: runner.jobs,
    viewColumns: (taskId) => ({ automation: automationOf(taskId) }),
    needs: quietNeed,
  };
}
