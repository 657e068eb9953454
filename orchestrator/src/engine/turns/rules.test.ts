import { FIRST_PERSON } from "@deskhand/protocol";
import { expect, onTestFinished, test } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { addPerson } from "../../work/people/store.ts";
import { findSettings } from "../../work/projects/queries.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { briefingOf } from "./rules.ts";

test("an agent is told of its commits' trailers only where there is more than one person", async () => {
  const database = await createTestDatabase();
  onTestFinished(database.close);
  const { db, transact, add, addProject } = createRig(createDb(database.pool));
  const task = { ...(await findTask(db, (await add(await addProject())).id)), createdBy: FIRST_PERSON };
  const rules = async () => (await briefingOf(db, task, await findSettings(db, task.projectId))).rules;
  expect(await rules()).not.toContain("deskhand.trailer");
  await transact((unit) => addPerson(unit, { name: "Ben" }));
  expect(await rules()).toContain("deskhand.trailer");
});
