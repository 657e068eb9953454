import { randomBytes } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Actor, AutomationChange, ProjectSettings } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import { onTestFinished } from "vitest";
import { createDb } from "../../../base/db/db.ts";
import type { Change } from "../../../base/events/bus.ts";
import { createVault } from "../../../base/vault.ts";
import { createTestDatabase } from "../../../host/postgres/testing/database.ts";
import { openDiskContents } from "../../../services/files/disk-contents.ts";
import { createStoredFiles } from "../../../services/files/stored.ts";
import { withTask } from "../../../work/aggregate/lock.ts";
import { openRoster } from "../../../work/people/roster.ts";
import { addPerson, setRole } from "../../../work/people/store.ts";
import { sandboxes } from "../../../work/sandboxes/tables.ts";
import { createRig } from "../../../work/tasks/testing/rig.ts";
import { openEntries } from "../../../work/threads/entries.ts";
import { lastTurn } from "../../../work/turns/queries.ts";
import { beginTurn, endTurn, markConcluded } from "../../../work/turns/store.ts";
import { checksNeedOf, checksOf } from "../../checks/view.ts";
import { createEditing } from "../editing.ts";
import { queueRun } from "../queue.ts";
import { automationOf, quietNeed } from "../quiet.ts";
import { createRunner } from "../runner.ts";
import { findAutomation } from "../store.ts";
import { listRuns } from "../view.ts";

/** Automations on a real database and the real workflow. The test moves the clock, and plays the agent. */
export async function createWorld(start = "2027-01-04T12:00:00Z", settings: Partial<ProjectSettings> = {}) {
  const [database, folder] = [await createTestDatabase(), await mkdtemp(join(tmpdir(), "deskhand-automations-"))];
  onTestFinished(async () => void (await Promise.all([database.close(), rm(folder, { recursive: true })])));
  const rig = createRig(createDb(database.pool));
  const { db, bus, transact } = rig;
  rig.parts.push(
    { viewColumns: (taskId) => ({ checks: checksOf(taskId) }), needs: checksNeedOf },
    { viewColumns: (taskId) => ({ automation: automationOf(taskId) }), needs: quietNeed },
  );
  const roster = await openRoster(db, bus);
  const published: Change[] = [];
  bus.subscribe((change) => published.push(change));
  const clock = { time: Date.parse(start), now: () => new Date(clock.time) };
  const offered: [string, Actor][] = [];
  const needs = {
    ...{ ...rig, roster, clock, vault: createVault(randomBytes(32)), jobs: { wake() {} } },
    stored: createStoredFiles({ ...rig, contents: await openDiskContents(folder), collectSoon() {} }),
    openPulls: async (taskId: string, _: unknown, by: Actor) => void offered.push([taskId, by]),
  };
  const editing = createEditing(needs);
  const projectId = await rig.addProject(settings);

  async function maintainer(name: string): Promise<Required<Actor>> {
    const { id } = await transact((unit) => addPerson(unit, { name }));
    await transact((unit) => setRole(unit, projectId, id, "maintainer"));
    return { kind: "browser", name, person: { id, name }, address: null };
  }
  const ada = await maintainer("Ada");

  const awaken = (taskId: string) =>
    db.update(sandboxes).set({ state: "running", phase: "ready" }).where(eq(sandboxes.taskId, taskId));

  /** The agent's turn. `meanwhile` runs while one that fails is open. */
  async function play(taskId: string, result: "work" | "nothing" | "failure", meanwhile?: () => Promise<unknown>) {
    await awaken(taskId);
    if (result !== "failure") return rig.playTurn(taskId, result === "work");
    await withTask(transact, taskId, async (task) => {
      const previous = await lastTurn(task.tx, taskId);
      await beginTurn(task, { stage: "implementing", attempt: 1 }, previous, await openEntries(task.tx, taskId));
    });
    await meanwhile?.();
    await withTask(transact, taskId, async (task) => {
      const turn = await lastTurn(task.tx, taskId);
      if (!turn) throw new Error("The turn did not begin");
      await endTurn(task, turn, { outcome: "failed", reason: "The key was refused.", changed: false });
      await markConcluded(task, turn);
    });
  }

  async function add(options: AutomationChange = {}) {
    const wanted = { name: "nightly", prompt: "Update the dependencies", skipPlan: true, ...options };
    const { id } = (await editing.add(projectId, wanted, ada)).row;
    const row = () => findAutomation(db, { project: projectId, automation: id });
    const runs = async () => (await listRuns(needs, await row(), { limit: 500 })).reverse();
    /** With a new runner each time, as after a restart. */
    const step = () => createRunner(needs).step(id);
    return {
      ...{ id, row, runs, step },
      states: async () => (await runs()).map(({ state }) => state),
      deliver: (key: string, text = key) =>
        queueRun(needs, id, { trigger: "address", key, file: { name: "delivery.txt", bytes: Buffer.from(text) } }),
      /** Ends the run that is working, if there is one, and returns its task's id. */
      async finish(result: Parameters<typeof play>[1]): Promise<string> {
        const taskId = (await runs()).find(({ state }) => state === "working")?.task?.id ?? "";
        if (taskId) await play(taskId, result).then(step);
        return taskId;
      },
    };
  }

  return { ...needs, needs, editing, projectId, ada, maintainer, add, play, published, offered };
}
