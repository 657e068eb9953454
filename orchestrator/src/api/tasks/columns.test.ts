import { inArray } from "drizzle-orm";
import { afterAll, expect, test } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { countByStage, firstOfEachStage } from "./columns.ts";

const { pool, close } = await createTestDatabase();
afterAll(close);
const { db, views, workflow, add, addProject } = createRig(createDb(pool));

test("a board has the head of each column, counts the rest, and searches it", async () => {
  const project = await addProject();
  for (let number = 1; number <= 6; number++) await add(project, { title: `Chore ${number}0%`, start: false });
  await db
    .update(tasks)
    .set({ stage: "done" })
    .where(inArray(tasks.number, [1, 2, 3]));
  await workflow.trial(project);
  await add(await addProject(), { start: false });

  const numbers = async (search?: string) =>
    (await views.some(await firstOfEachStage(db, project, 2, search))).map(({ number }) => number);
  expect(await numbers()).toEqual([5, 4, 3, 2]);
  expect(await countByStage(db, project)).toEqual({ backlog: 3, done: 3 });
  expect([await numbers(" cHORE  #1"), await numbers("60%"), await numbers("_\0'")]).toEqual([[1], [6], []]);
});
