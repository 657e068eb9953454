import { eq } from "drizzle-orm";
import { afterAll, expect, test } from "vitest";
import { createTaskViews } from "../../api/tasks/views.ts";
import { createDb } from "../../base/db/db.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { findSandbox } from "../../work/sandboxes/queries.ts";
import { sandboxes } from "../../work/sandboxes/tables.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { createTaskWatch } from "../tasks/watch.ts";
import { createReach } from "./reach.ts";

const database = await createTestDatabase();
const rig = createRig(createDb(database.pool));
afterAll(() => database.close());

// Upstream is out of reach, so no task here is ever settled.
const pushesOf = async (ids) => new Map(ids.map((id) => [id, [{ state: "pending" }]]));
const watch = createTaskWatch(rig.bus, createTaskViews({ db: rig.db, maxRestarts: 3, pushesOf }));
const link = {};
const reach = createReach(rig.db, { get: () => link }, watch, rig.workflow);
const { signal } = new AbortController();

async function put(taskId, columns) {
  await rig.db.update(sandboxes).set(columns).where(eq(sandboxes.taskId, taskId));
  rig.bus.publish({ type: "task", taskId });
}

test("a sandbox that is wanted but not yet queued is waited for, and one in the backlog is not", async () => {
  const project = await rig.addProject();
  const started = await rig.add(project);
  const reaching = reach(started.id, signal);
  const parked = await rig.add(project, { start: false });
  await expect(reach(parked.id, signal)).rejects.toThrow("Start it first");
  await put(started.id, { state: "running", phase: "ready" });
  expect(await reaching).toBe(link);
});

test("a pending push delays neither a wake nor a refusal", async () => {
  const { id } = await rig.add(await rig.addProject());
  await put(id, { state: "stopped", wanted: "stopped" });
  await expect(reach(id, signal, { wake: true })).rejects.toThrow("The sandbox is stopped. Resume the task first.");

  await put(id, { state: "sleeping", wanted: "sleeping" });
  const reaching = reach(id, signal, { wake: true });
  await expect.poll(async () => (await findSandbox(rig.db, id)).wanted, { timeout: 20_000 }).toBe("running");
  await put(id, { state: "running", phase: "ready" });
  expect(await reaching).toBe(link);
});

test("a task whose agent has died is not settled, even before the restart is recorded", async () => {
  const { id } = await rig.add(await rig.addProject());
  await rig.playTurn(id);
  await put(id, { state: "running", phase: "ready" });
  expect((await rig.views.show(id)).settled).toBe(true);
  await put(id, { crash: "The agent was killed" });
  expect((await rig.views.show(id)).settled).toBe(false);
});

test("a done task is to be resumed only if it keeps a volume", async () => {
  const { id } = await rig.add(await rig.addProject(), { skipPlan: true });
  await rig.playTurn(id);
  await rig.workflow.merged(id);
  await put(id, { id, state: "stopped", phase: null });
  await expect(reach(id, signal)).rejects.toThrow("Resume the task first.");
  await put(id, { id: null });
  await expect(reach(id, signal)).rejects.toThrow(/stopped\.$/);
});
