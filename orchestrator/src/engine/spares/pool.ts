import { isDeepStrictEqual } from "node:util";
import type { OutwardService } from "@deskhand/protocol/link";
import type { Log } from "../../base/log.ts";
import { atMost } from "../../base/patience.ts";
import type { Capacity } from "../capacity/capacity.ts";
import type { Loan } from "../capacity/loans.ts";
import type { ProjectSandbox, ProjectSandboxes } from "../project-sandboxes/project-sandboxes.ts";
import { createPauses } from "./pauses.ts";
import type { Recipe } from "./recipe.ts";

/** Sandboxes that are started ahead for a project, so that a task finds all but its own part done. Each is used once. */
export interface Pool {
  /** A task is on its way. If no spare is there for it, one starts now, while its repositories are fetched. */
  expect(projectId: string): Promise<void>;
  /**
   * Finds a spare that is as the project now is, and that `suits`. The returned function takes it, and gives its id
   * unless it has gone meanwhile. One that is still starting can be taken too.
   */
  find(projectId: string, suits: (recipe: Recipe) => Promise<boolean>): Promise<() => string | undefined>;
  /** Discards the spares that are not as their projects now are. */
  dropOutdated(): Promise<void>;
  /** Replaces what is dead or unwanted, and starts one spare at most. Says how soon to tend again, if that is soon. */
  tend(): Promise<number | undefined>;
  /** Starts no more. Those that are there go with the other project sandboxes. */
  close(): void;
}

export interface PoolDependencies {
  log: Log;
  count: number;
  capacity: Pick<Capacity, "spareRoom" | "borrow" | "reclaim">;
  projectSandboxes: Pick<ProjectSandboxes, "open">;
  recipeOf(projectId: string): Promise<Recipe>;
  /** The latest first. */
  recentProjects(): Promise<string[]>;
}

interface Spare {
  projectId: string;
  recipe: Recipe;
  sandbox: ProjectSandbox;
  loan: Loan;
  isWarm: boolean;
}

/** None of these lets it push, call a model, use a secret or read a task's files. */
const SERVICES: OutwardService[] = ["git", "environment", "agent", "web"];
/** A task's fetch is waited for this long at most, and then its sandbox starts. */
const EXPECTED_MS = 12_000;
/** A task is made without its spare, if that is not on its way by then. */
const OPENING_MS = 1000;
const GROUND_MS = 30 * 60_000;
const WARM_MS = 10 * 60_000;
const CHECK_MS = 30_000;
const SOON_MS = 1000;

export function createPool(dependencies: PoolDependencies): Pool {
  const { log, count, capacity, projectSandboxes, recipeOf, recentProjects } = dependencies;
  const spares = new Set<Spare>();
  const opening = new Map<string, Promise<void>>();
  const pauses = createPauses();
  let expectedUntil = 0;
  let isClosed = false;
  const sparesOf = (projectId: string) => [...spares].filter((spare) => spare.projectId === projectId);

  function leave(spare: Spare): boolean {
    if (!spares.delete(spare)) return false;
    spare.loan.release();
    log.info({ projectId: spare.projectId, sandboxId: spare.sandbox.id }, "A spare has left the pool");
    return true;
  }

  function discard(spare: Spare): void {
    if (leave(spare)) void spare.sandbox.remove();
  }

  function fail(spare: Spare, err: unknown): void {
    if (!spares.has(spare)) return;
    const { projectId, recipe } = spare;
    log.info({ projectId, err }, "A spare failed, and will be replaced");
    pauses.begin(projectId, recipe.key);
    discard(spare);
  }

  async function warmUp(spare: Spare): Promise<void> {
    const link = await spare.sandbox.link;
    void link.closed.then(() => fail(spare, new Error("Its link closed")));
    if (spares.has(spare)) await link.call("ground", spare.recipe.groundwork, GROUND_MS);
    if (spares.has(spare)) await link.call("warm", spare.recipe.warm, WARM_MS);
    spare.isWarm = true;
    if (spares.has(spare)) log.info({ projectId: spare.projectId, sandboxId: spare.sandbox.id }, "A spare is warm");
  }

  async function open(projectId: string): Promise<void> {
    const recipe = await recipeOf(projectId);
    let spare: Spare | undefined;
    let isRecalled = false;
    const loan = await capacity.borrow("spare", () => {
      isRecalled = true;
      if (spare) discard(spare);
    });
    if (!loan || isRecalled || isClosed) return;
    const sandbox = projectSandboxes.open(projectId, recipe.spec, SERVICES);
    const made: Spare = { projectId, recipe, loan, sandbox, isWarm: false };
    spare = made;
    spares.add(made);
    warmUp(made).catch((err) => fail(made, err));
  }

  function add(projectId: string): Promise<void> {
    const adding =
      opening.get(projectId) ??
      open(projectId)
        .catch((err) => log.info({ projectId, err }, "A spare could not be started"))
        .finally(() => opening.delete(projectId));
    opening.set(projectId, adding);
    return adding;
  }

  /** Discards those of a project's spares that are not `alike` to a new one, which is all of them if it is gone. */
  async function current(projectId: string, alike: (made: Recipe, now: Recipe) => boolean): Promise<Spare[]> {
    const before = sparesOf(projectId);
    if (before.length === 0) return [];
    const recipe = await recipeOf(projectId).catch(() => undefined);
    for (const spare of before) if (!recipe || !alike(spare.recipe, recipe)) discard(spare);
    return before.filter((spare) => spares.has(spare));
  }

  return {
    async expect(projectId) {
      expectedUntil = Date.now() + EXPECTED_MS;
      if (sparesOf(projectId).length === 0) await atMost(OPENING_MS, add(projectId));
    },

    async find(projectId, suits) {
      // Another model restarts only the agent, which is quicker than a new sandbox.
      const all = await current(projectId, (made, now) => made.key === now.key);
      const found = all[0] && (await suits(all[0].recipe)) ? all : [];
      return () => {
        const spare = found.find((one) => spares.has(one));
        if (!spare) return undefined;
        leave(spare);
        spare.sandbox.handOver();
        if (spare.isWarm) pauses.forget(projectId);
        return spare.sandbox.id;
      };
    },

    async dropOutdated() {
      // One that is being opened may have read its recipe before the change.
      await Promise.all(opening.values());
      for (const projectId of new Set([...spares].map((spare) => spare.projectId))) {
        await current(projectId, isDeepStrictEqual);
      }
    },

    async tend() {
      await capacity.reclaim();
      for (const spare of [...spares].filter(({ isWarm }) => isWarm)) {
        spare.sandbox.link
          .then((link) => link.call("warm", spare.recipe.warm, CHECK_MS))
          .catch((err) => fail(spare, err));
      }
      if (count === 0 && spares.size === 0) return undefined;
      const { places, quiet } = await capacity.spareRoom();
      if (!quiet || Date.now() < expectedUntil) return 2 * SOON_MS;

      const recent = await recentProjects();
      const rounds = Array.from({ length: count }, (_, index) => recent[index % recent.length] ?? []);
      const missing = rounds.flat().slice(0, places);
      for (const spare of spares) {
        if (missing.includes(spare.projectId)) missing.splice(missing.indexOf(spare.projectId), 1);
        else discard(spare);
      }
      if (missing.length === 0) return undefined;
      // One at a time, so that a task that comes meanwhile has to share the machine with only one.
      if ([...spares].some(({ isWarm }) => !isWarm)) return SOON_MS;
      for (const projectId of missing) {
        if (await pauses.holds(projectId, async () => (await recipeOf(projectId)).key)) continue;
        await add(projectId);
        return SOON_MS;
      }
      return undefined;
    },

    close() {
      isClosed = true;
      spares.clear();
    },
  };
}
