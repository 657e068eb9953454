import { eq } from "drizzle-orm";
import { afterAll, expect, test } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { createBus } from "../../base/events/bus.ts";
import { createSeats } from "../../features/control/seats.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { sandboxes } from "../../work/sandboxes/tables.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { pageOf } from "../../work/threads/pages.ts";
import { lastTurn } from "../../work/turns/queries.ts";
import { createTurnDriver } from "./driver.ts";

const database = await createTestDatabase();
const rig = createRig(createDb(database.pool));
afterAll(() => database.close());

const link = { call: async () => ({}) };
const clock = { watchingSince: () => new Date(0) };
const seats = createSeats(createBus());
const drive = createTurnDriver({ ...rig, links: { get: () => link }, clock, seats, silenceMs: -1000 });
const runAttempt = (taskId, attempt) =>
  rig.db.update(sandboxes).set({ state: "running", phase: "ready", attempt }).where(eq(sandboxes.taskId, taskId));

async function prompted(settings) {
  const { id } = await rig.add(await rig.addProject(settings));
  await runAttempt(id, 1);
  await drive(id);
  await drive(id);
  return id;
}

test("a turn that is held for the startup script is not silent", async () => {
  expect((await rig.views.show(await prompted({}))).needs?.kind).toBe("silent");
  expect((await rig.views.show(await prompted({ startupHoldSeconds: 3600 }))).needs).toBeNull();
});

test("a message of unknown delivery goes with a redirect after a restart, marked as a possible repeat", async () => {
  const id = await prompted({ startupHoldSeconds: 3600 });
  await rig.workflow.say(id, { text: "Use tabs", mode: "redirect" });
  await runAttempt(id, 2);
  await drive(id);

  expect((await lastTurn(rig.db, id)).outcome).toBe("interrupted");
  expect((await pageOf(rig.db, id, { limit: 10 })).entries).toMatchObject([
    { text: "Fix the totals", delivery: "pending", repeated: true },
    { text: "Use tabs", delivery: "pending", repeated: false },
  ]);
});
