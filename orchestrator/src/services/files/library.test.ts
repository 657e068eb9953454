import { FIRST_PERSON, quickTasksOf, type Subject } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import { afterAll, expect, test } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { addPerson } from "../../work/people/store.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { searchLibrary } from "./library.ts";
import { taskScope } from "./scopes.ts";
import { files } from "./tables.ts";
import { writeFile } from "./tree.ts";

const database = await createTestDatabase();
afterAll(() => database.close());

test("the Library holds only the outputs of a person's own projects", async () => {
  const rig = createRig(createDb(database.pool));
  const ada = await rig.transact((unit) => addPerson(unit, { name: "Ada" }));
  const projects = { shop: await rig.addProject(), payroll: await rig.addProject(), errand: quickTasksOf(ada.id) };
  for (const [name, projectId] of Object.entries(projects)) {
    const scope = taskScope(projectId, (await rig.add(projectId, { start: false })).id);
    const { id } = await rig.transact((unit) => writeFile(unit, scope, name, { hash: name, size: 1 }));
    await rig.db.update(files).set({ output: true }).where(eq(files.id, id));
  }
  const seenBy = async (subject: Subject) =>
    (await searchLibrary(rig.db, subject, { search: "", limit: 10 })).entries.map(({ name }) => name).sort();
  const owner = { person: { id: FIRST_PERSON, name: "Owner" }, admin: true, roles: {} };
  expect(await seenBy({ person: ada, admin: false, roles: { [projects.shop]: "viewer" } })).toEqual(["errand", "shop"]);
  expect(await seenBy(owner)).toEqual(["payroll", "shop"]);
  expect(await seenBy({ ...owner, only: { permissions: ["read"], projectId: projects.shop } })).toEqual(["shop"]);
});
