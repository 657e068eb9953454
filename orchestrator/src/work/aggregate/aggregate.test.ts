import { eq } from "drizzle-orm";
import { afterAll, expect, test } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { events } from "../../base/events/tables.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { record } from "../audit/record.ts";
import { createRig } from "../tasks/testing/rig.ts";
import { lockBoard, withTask } from "./lock.ts";
import { want } from "./sandbox.ts";

const database = await createTestDatabase();
afterAll(() => database.close());
const rig = createRig(createDb(database.pool));
const ada = { kind: "token", name: "Ada", address: null };
const eventsOf = (id) => rig.db.select().from(events).where(eq(events.taskId, id)).orderBy(events.id);
const message = { text: "Use tabs", mode: "redirect" };

test("a task's life is in the outbox, each fact with its actor, and outlives the task", async () => {
  const input = { prompt: "Fix the totals", skipPlan: false, start: true, waitsFor: [] };
  const { id } = await rig.workflow.create(await rig.addProject(), input, { by: ada });
  await rig.playTurn(id);
  await rig.workflow.approve(id, "a".repeat(40), ada);
  await rig.workflow.remove(id, ada, "Deleted the task.");

  const told = (await eventsOf(id)).filter(({ action }) => !action.startsWith("sandbox."));
  expect(
    told.map(({ actor, action, data }) => [actor.name, action, data?.to ?? data?.outcome].join(" ").trim()),
  ).toEqual([
    "Ada task.created",
    "Ada message.added",
    "Ada task.stage_changed planning",
    "Deskhand turn.began",
    "Deskhand turn.ended completed",
    "Deskhand task.stage_changed plan_review",
    "Ada plan.approve",
    "Ada task.stage_changed implementing",
    "Ada message.added",
    "Ada task.delete",
    "Ada task.deleted",
  ]);
  expect(told.at(-2)).toMatchObject({ text: "Deleted the task.", where: expect.stringContaining("#1 Fix the totals") });
});

test("an action and its line in the audit log are stored together or not at all", async () => {
  const { id } = await rig.add(await rig.addProject());
  const before = await eventsOf(id);
  const heard = [];
  const unsubscribe = rig.bus.subscribe((change) => heard.push(change));
  const failing = withTask(rig.transact, id, async (task) => {
    await record(task.unit, "task.test", "Never done.", { task: id });
    await want(task, "stopped");
    throw new Error("Cut off");
  });
  await expect(failing).rejects.toThrow("Cut off");
  // The outbox refuses an actor that it cannot store, which undoes the action.
  await expect(rig.workflow.remove(id, null, "Deleted the task.")).rejects.toThrow();
  unsubscribe();

  expect(await eventsOf(id)).toEqual(before);
  expect(heard).toEqual([]);
  expect((await rig.views.show(id)).stage).toBe("planning");
});

test("a message waits for the project's lock only when it moves its task", async () => {
  const projectId = await rig.addProject();
  const [working, inReview] = [await rig.add(projectId), await rig.add(projectId)];
  await rig.playTurn(inReview.id);
  const waiting = async () =>
    (
      await database.pool.query(
        "select from pg_locks l join pg_database d on d.oid = l.database where locktype = 'advisory' and not granted and datname = current_database()",
      )
    ).rowCount;

  let moving = Promise.resolve();
  await rig.transact(async (unit) => {
    await lockBoard(unit, projectId);
    expect(await rig.workflow.say(working.id, message)).toMatchObject({ text: "Use tabs" });
    moving = rig.workflow.say(inReview.id, message);
    await expect.poll(waiting).toBe(1);
  });
  await moving;
  expect((await rig.views.show(inReview.id)).stage).toBe("planning");
});
