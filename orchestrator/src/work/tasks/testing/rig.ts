import { randomBytes } from "node:crypto";
import type { ProjectSettings } from "@deskhand/protocol";
import { createTaskViews } from "../../../api/tasks/views.ts";
import type { Db } from "../../../base/db/db.ts";
import { createTransact } from "../../../base/db/transact.ts";
import { createBus } from "../../../base/events/bus.ts";
import { newId } from "../../../base/ids.ts";
import { createLog } from "../../../base/log.ts";
import { readSettings } from "../../../base/settings/settings.ts";
import { createVault } from "../../../base/vault.ts";
import { concludeTurn } from "../../../engine/tasks/conclude.ts";
import { createWorkflow } from "../../../engine/tasks/create-workflow.ts";
import { createProviders } from "../../../services/models/providers/providers.ts";
import { projects, repositories } from "../../projects/tables.ts";
import { lockTask } from "../../sandboxes/store.ts";
import { openEntries } from "../../threads/entries.ts";
import { lastTurn } from "../../turns/queries.ts";
import { beginTurn, endTurn, startTurn } from "../../turns/store.ts";
import { findTask } from "../queries.ts";
import { workOf } from "../stages.ts";

/** The workflow on a real database, with no sandboxes: the test plays the agent. */
export function createRig(db: Db) {
  const bus = createBus();
  const transact = createTransact(db, bus);
  const views = createTaskViews({ db, maxRestarts: 3, pushesOf: async () => new Map() });
  const git = { refresh: async () => {}, highestTaskNumber: async () => 0, workingBranch: async () => "feature/" };
  const settings = readSettings({});
  const vault = createVault(randomBytes(32));
  const providers = createProviders({ db, bus, vault, log: createLog("silent"), settings });
  const workflow = createWorkflow({
    db,
    transact,
    git,
    providers,
    spares: { expect() {} },
    views,
    discard: async () => {},
  });

  async function addProject(settings: Partial<ProjectSettings> = {}): Promise<string> {
    const id = newId();
    await db.insert(projects).values({ id, name: id, settings });
    await db
      .insert(repositories)
      .values({ id, projectId: id, name: "shop", url: "/shop", baseBranch: "main", primary: true });
    return id;
  }

  /** One whole turn on the messages that wait, ending with or without something to review. */
  async function playTurn(taskId: string, withResult = true): Promise<void> {
    await transact(async (unit) => {
      await lockTask(unit.tx, taskId);
      const stage = workOf((await findTask(unit.tx, taskId)).stage);
      const previous = await lastTurn(unit.tx, taskId);
      if (!stage || (previous && previous.state !== "concluded")) return;
      await beginTurn(unit, { taskId, stage, attempt: 1 }, previous, await openEntries(unit.tx, taskId));
      const turn = await lastTurn(unit.tx, taskId);
      if (!turn) throw new Error("The turn did not begin");
      await startTurn(unit, turn);
      await endTurn(unit, turn, { outcome: "completed", reason: null, changed: withResult });
    });
    await concludeTurn({ db, transact, hasPlan: async () => withResult }, taskId);
  }

  const add = (projectId: string, input = {}) =>
    workflow.create(projectId, { prompt: "Fix the totals", skipPlan: false, start: true, waitsFor: [], ...input });

  return { db, bus, transact, settings, providers, views, workflow, addProject, playTurn, add };
}
