import { isTool } from "@deskhand/protocol/toolchains";
import { isNotNull, or } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { codeOf } from "../../base/errors.ts";
import type { Job, Jobs } from "../../base/jobs/jobs.ts";
import type { Environments } from "../../services/environments/environments.ts";
import { environments as table } from "../../services/environments/tables.ts";
import type { Registries } from "../../services/web/network/registries.ts";
import type { Builds } from "./builds.ts";
import { BLANK, decide } from "./decide.ts";
import type { Recipe } from "./recipe.ts";

export interface FreshnessNeeds {
  db: Db;
  jobs: Pick<Jobs, "wake">;
  environments: Environments;
  registries: Pick<Registries, "learn">;
  afterStartMs?: number;
}

const ROUND_MS = 10 * 60_000;
const TOPICS = ["projects", "secrets", "environment", "startup"];
/** A sandbox that runs has still to draw its checkout and get its agent going, which git and a builder would slow. */
const AFTER_START_MS = 5000;
/** Most fetches that move a base branch or a script are made for a task that is about to start. */
const AFTER_FETCH_MS = 2000;

/** The jobs that compare each environment with its recipe, and ask for the builds that are due. */
export function freshness(
  { db, jobs, environments, registries, afterStartMs = AFTER_START_MS }: FreshnessNeeds,
  recipeOf: (projectId: string) => Promise<Recipe>,
  builds: Builds,
): Job[] {
  // One job for all projects, so that a long download takes up one of the queue's workers.
  const named = new Set<string>();
  const learning: Job = {
    name: "registry-defaults",
    async run() {
      const failures = await registries.learn([...named]);
      if (failures.length > 0) return Math.min(...failures.map(({ retryAt }) => retryAt)) - Date.now();
    },
  };

  async function tend(projectId: string): Promise<void> {
    const recipe = await recipeOf(projectId);
    const toolchains = recipe.toolchains.filter(isTool);
    for (const tool of toolchains) named.add(tool);
    if (toolchains.length > 0) jobs.wake(learning);
    // Other changes wait for the next build, or a busy branch would let none end.
    await builds.stop(projectId, "The script has changed.", ({ inputs }) => inputs.script === recipe.inputs.script);
    const row = (await environments.find(projectId)) ?? BLANK;
    if (row.built && !(await environments.archives.isThere(row.built)))
      await environments.lose(projectId, row.built.id);
    else if (decide(row, recipe, Date.now()))
      await environments.change(projectId, (now) => decide(now, recipe, Date.now()));
    else if (row.wantedBy) jobs.wake(builds.job, projectId);
  }

  const tending: Job = {
    name: "environment",
    settleMs: 300,
    settleMsAfter(change) {
      if (change.type !== "changed") return afterStartMs;
      return change.topic === "startup" ? Math.min(afterStartMs, AFTER_FETCH_MS) : undefined;
    },
    wakesOn: (change) =>
      change.type === "changed"
        ? TOPICS.includes(change.topic) && change.id
        : change.type === "sandbox.state_changed" && change.to === "running" && change.projectId,
    run: (projectId) =>
      tend(projectId).catch(async (error) => {
        if (codeOf(error) !== "project_not_found") throw error;
        await builds.stop(projectId, "The project was deleted.");
      }),
  };
  const round: Job = {
    name: "environments",
    everyMs: ROUND_MS,
    atStart: true,
    async run() {
      const inUse = or(isNotNull(table.usedAt), isNotNull(table.wantedBy));
      const rows = await db.select({ projectId: table.projectId }).from(table).where(inUse);
      for (const { projectId } of rows) await tending.run(projectId).catch(() => jobs.wake(tending, projectId));
    },
  };
  return [tending, round, learning];
}
