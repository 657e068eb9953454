import { quickTasksOf } from "@deskhand/protocol";
import { afterAll, expect, test } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { addPerson, removePerson } from "../../work/people/store.ts";
import { findSandbox } from "../../work/sandboxes/queries.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { stopAbandoned } from "./abandoned.ts";

const database = await createTestDatabase();
afterAll(() => database.close());

test("removing a person stops their Quick tasks, and nobody else's", async () => {
  const rig = createRig(createDb(database.pool));
  const taskIds: string[] = [];
  for (const name of ["Ada", "Bob"]) {
    const { id } = await rig.transact((unit) => addPerson(unit, { name }));
    taskIds.push((await rig.add(quickTasksOf(id))).id);
  }
  await rig.transact((unit) => removePerson(unit, "Ada"));
  await stopAbandoned(rig).run("");
  const sandboxes = await Promise.all(taskIds.map((id) => findSandbox(rig.db, id)));
  expect(sandboxes).toMatchObject([{ wanted: "stopped" }, { wanted: "running" }]);
});
