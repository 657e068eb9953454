import { describeLostVolumes } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import { afterAll, expect, test } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { findSandbox } from "../../work/sandboxes/queries.ts";
import { sandboxes } from "../../work/sandboxes/tables.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { discardVolume, restoreCheckouts } from "./feature.ts";

const database = await createTestDatabase();
const rig = createRig(createDb(database.pool));
afterAll(() => database.close());

const VIDEO = "~/scratch/video.mp4";
const unsaved = { items: [{ path: VIDEO, reason: "it is over 250 MB" }], more: 0 };
const set = (id, columns) => rig.db.update(sandboxes).set(columns).where(eq(sandboxes.taskId, id));
const discard = (id, paths) => withTask(rig.transact, id, (task) => discardVolume(task, paths));

async function taskWith(columns) {
  const { id } = await rig.add(await rig.addProject(), { skipPlan: true });
  await rig.playTurn(id);
  await set(id, { id, ...columns });
  return id;
}

test("a kept volume goes only when what it holds is named", async () => {
  const id = await taskWith({ state: "stopped", wanted: "stopped", unsaved });
  expect(describeLostVolumes([await rig.workflow.show(id)])).toContain(VIDEO);
  await expect(discard(id, ["~/other"])).rejects.toThrow(VIDEO);
  await discard(id, [VIDEO]);
  expect(await findSandbox(rig.db, id)).toMatchObject({ phase: "destroying", unsaved: null });
});

test("a volume is not discarded under someone who has just resumed the task", async () => {
  const id = await taskWith({ state: "stopped", wanted: "stopped", unsaved });
  await rig.workflow.resume(id);
  await expect(discard(id, [VIDEO])).rejects.toMatchObject({ code: "nothing_kept" });
});

test("the volume of a sandbox that could not be saved can be given up too", async () => {
  const id = await taskWith({ state: "failed", wanted: "sleeping", saved: false });
  await discard(id, ["~"]);
  expect(await findSandbox(rig.db, id)).toMatchObject({ phase: "destroying", wanted: "stopped" });
});

test("a done task can be woken while it keeps a volume, and not otherwise", async () => {
  const id = await taskWith({ state: "stopped", id: null });
  await rig.workflow.merged(id);
  await expect(rig.workflow.resume(id)).rejects.toMatchObject({ code: "wrong_stage" });
  await set(id, { id, unsaved });
  expect((await rig.workflow.resume(id)).stage).toBe("done");
  expect((await findSandbox(rig.db, id)).wanted).toBe("running");
});

test("a destroyed checkout is a need in place of the review, and restoring restarts the sandbox", async () => {
  const id = await taskWith({ state: "running", phase: "ready" });
  await expect(withTask(rig.transact, id, restoreCheckouts)).rejects.toMatchObject({ code: "not_damaged" });
  await set(id, { damage: "~/repos/shop was deleted." });
  expect((await rig.workflow.show(id)).needs).toEqual({
    kind: "failure",
    text: expect.stringContaining("was deleted"),
  });
  await withTask(rig.transact, id, restoreCheckouts);
  expect(await findSandbox(rig.db, id)).toMatchObject({ phase: "saving", wanted: "running" });
});
