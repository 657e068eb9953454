import { randomBytes } from "node:crypto";
import type { ProjectSettings } from "@deskhand/protocol";
import { createTaskViews } from "../../../api/tasks/views.ts";
import type { Db } from "../../../base/db/db.ts";
import { createBus } from "../../../base/events/bus.ts";
import { createTransact } from "../../../base/events/transact.ts";
import { newId } from "../../../base/ids.ts";
import { createLog } from "../../../base/log.ts";
import { readSettings } from "../../../base/settings/settings.ts";
import { createVault } from "../../../base/vault.ts";
import { concludeTurn } from "../../../engine/tasks/conclude.ts";
import type { CreationDependencies } from "../../../engine/tasks/create.ts";
import { createWorkflow } from "../../../engine/tasks/create-workflow.ts";
import { createProviders } from "../../../services/models/providers/providers.ts";
import { withTask } from "../../aggregate/lock.ts";
import type { Feature } from "../../feature.ts";
import { projects, repositories } from "../../projects/tables.ts";
import { openEntries } from "../../threads/entries.ts";
import { lastTurn } from "../../turns/queries.ts";
import { beginTurn, endTurn, startTurn } from "../../turns/store.ts";
import { workOf } from "../stages.ts";

const NO_GIT: CreationDependencies["git"] = {
  refresh: async () => {},
  highestTaskNumber: async () => 0,
  branchesOf: async () => [],
  claimNames: async () => true,
  findBase: async (_, asked) => asked,
};

/** The workflow on a real database, with no sandboxes: the test plays the agent. */
export function createRig(db: Db, git: CreationDependencies["git"] = NO_GIT) {
  const parts: Feature[] = [];
  const bus = createBus();
  const transact = createTransact(db, bus);
  const views = createTaskViews({ db, parts, maxRestarts: 3, pushesOf: async () => new Map() });
  const settings = readSettings({});
  const vault = createVault(randomBytes(32));
  const providers = createProviders({ db, bus, transact, vault, log: createLog("silent"), settings });
  const workflow = createWorkflow({
    db,
    transact,
    git,
    providers,
    spares: { expect: async () => {} },
    views,
    discard: async () => {},
  });

  async function addProject(settings: Partial<ProjectSettings> = {}): Promise<string> {
    const id = newId();
    await db.insert(projects).values({ id, name: id, settings });
    await db
      .insert(repositories)
      .values({ id, projectId: id, name: "shop", url: `/${id}/shop`, baseBranch: "main", primary: true });
    return id;
  }

  /** One whole turn on the messages that wait, ending with or without something to review. */
  async function playTurn(taskId: string, withResult = true, afterWork = async (_taskId: string) => {}): Promise<void> {
    await withTask(transact, taskId, async (task) => {
      const stage = workOf((await task.read()).stage);
      const previous = await lastTurn(task.tx, taskId);
      if (!stage || (previous && previous.state !== "concluded")) return;
      await beginTurn(task, { stage, attempt: 1 }, previous, await openEntries(task.tx, taskId));
      const turn = await lastTurn(task.tx, taskId);
      if (!turn) throw new Error("The turn did not begin");
      await startTurn(task, turn);
      await endTurn(task, turn, { outcome: "completed", reason: null, changed: withResult });
    });
    await concludeTurn({ db, transact, hasPlan: async () => withResult, afterWork }, taskId);
  }

  const add = (projectId: string, input = {}) =>
    workflow.create(projectId, { prompt: "Fix the totals", skipPlan: false, start: true, waitsFor: [], ...input });

  return { db, bus, parts, transact, settings, providers, views, workflow, addProject, playTurn, add };
}
