import { eq, isNotNull } from "drizzle-orm";
import { afterAll, expect, test } from "vitest";
import { forgetExpired } from "../../api/access/expired.ts";
import { createDb } from "../../base/db/db.ts";
import { events } from "../../base/events/tables.ts";
import { createLog } from "../../base/log.ts";
import { readSettings } from "../../base/settings/settings.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { record } from "../../work/audit/record.ts";
import { findSandbox } from "../../work/sandboxes/queries.ts";
import { sandboxes } from "../../work/sandboxes/tables.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { applyRetention } from "./feature.ts";

const database = await createTestDatabase();
const rig = createRig(createDb(database.pool));
afterAll(() => database.close());

test("nothing is removed unless a setting asks, and then only what is old and has ended", async () => {
  const project = await rig.addProject();
  const add = (title, more) => rig.add(project, { title, start: false, ...more });
  const [old, awaited, unpushed, asleep] = [
    await add("old"),
    await add("awaited"),
    await add("unpushed"),
    await add("asleep"),
  ];
  await add("waiting", { waitsFor: [awaited.id] });
  for (const { id } of [old, awaited, unpushed]) await rig.workflow.cancel(id);
  await rig.db.update(sandboxes).set({ state: "sleeping", wanted: "sleeping" }).where(eq(sandboxes.taskId, asleep.id));
  await rig.transact((unit) => record(unit, "test.early", "Long ago."));

  const show = async (id) => ({
    ...(await rig.workflow.show(id)),
    ...(id === unpushed.id && { pushes: [{ state: "refused" }] }),
  });
  async function after(days, env) {
    const given = { ...rig, workflow: { ...rig.workflow, show }, log: createLog("warn"), settings: readSettings(env) };
    await applyRetention(
      { ...given, forgetExpired: (now) => forgetExpired(given.db, now) },
      new Date(Date.now() + days * 86_400_000),
    );
    return {
      tasks: (await rig.db.select().from(tasks).orderBy(tasks.serial)).map(({ title }) => title),
      sandbox: (await findSandbox(rig.db, asleep.id)).wanted,
      audit: (await rig.db.select().from(events).where(isNotNull(events.text))).map(({ action, where }) => [
        action,
        where,
      ]),
    };
  }
  const all = {
    tasks: ["old", "awaited", "unpushed", "asleep", "waiting"],
    sandbox: "sleeping",
    audit: [["test.early", null]],
  };
  const month = { DESKHAND_KEEP_AUDIT_DAYS: "30", DESKHAND_KEEP_TASKS_DAYS: "30", DESKHAND_KEEP_ASLEEP_DAYS: "30" };
  expect(await after(9999, {})).toEqual(all);
  expect(await after(29, month)).toEqual(all);
  expect(await after(31, month)).toEqual({
    tasks: all.tasks.slice(1),
    sandbox: "stopped",
    audit: [["task.delete", `${project} #1 old`]],
  });
});

async function expire(workflow = rig.workflow) {
  const settings = readSettings({ DESKHAND_KEEP_TASKS_DAYS: "30" });
  const given = { ...rig, workflow, settings, log: createLog("warn"), forgetExpired: async () => {} };
  await applyRetention(given, new Date(Date.now() + 31 * 86_400_000));
}

async function cancelledTask() {
  const { id } = await rig.add(await rig.addProject(), { start: false });
  await rig.workflow.cancel(id);
  return id;
}

test("a task that is resumed just as it is to be deleted is kept", async () => {
  const id = await cancelledTask();
  async function remove(taskId, ...rest) {
    if (taskId === id) await rig.workflow.resume(id);
    await rig.workflow.remove(taskId, ...rest);
  }
  await expire({ ...rig.workflow, remove });
  expect((await rig.workflow.show(id)).stage).toBe("backlog");
});

test("a volume keeps its task while its save has failed, and not once all of it is saved", async () => {
  const id = await cancelledTask();
  const set = (columns) => rig.db.update(sandboxes).set(columns).where(eq(sandboxes.taskId, id));
  await set({ id: "failed", state: "failed", wanted: "sleeping", saved: false });
  await expire();
  expect((await rig.workflow.show(id)).stage).toBe("cancelled");
  await set({ saved: true });
  await expire();
  await expect(rig.workflow.show(id)).rejects.toMatchObject({ code: "task_not_found" });
});

test("a task is kept for as long as its volume is", async () => {
  const id = await cancelledTask();
  const unsaved = { items: [{ path: "~/scratch/video.mp4", reason: "it is over 250 MB" }], more: 0 };
  const set = (columns) => rig.db.update(sandboxes).set(columns).where(eq(sandboxes.taskId, id));
  await set({ id: "kept", state: "stopped", unsaved });
  await expire();
  expect((await rig.workflow.show(id)).sandbox.unsaved).toEqual(unsaved);
  await set({ id: null, unsaved: null });
  await expire();
  await expect(rig.workflow.show(id)).rejects.toMatchObject({ code: "task_not_found" });
});
