import { eq } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { newId } from "../../base/ids.ts";
import { markRemoved } from "../../features/projects/editing/removal.ts";
import { createTestDatabase, type TestDatabase } from "../../host/postgres/testing/database.ts";
import { repositories } from "../projects/tables.ts";
import { findTask } from "../tasks/queries.ts";
import { repositoriesOfTask } from "../tasks/repositories.ts";
import { createRig } from "../tasks/testing/rig.ts";
import { pageOf } from "../threads/pages.ts";

let database: TestDatabase;
let rig: ReturnType<typeof createRig>;
beforeAll(async () => {
  database = await createTestDatabase();
  rig = createRig(createDb(database.pool));
});
afterAll(() => database.close());

async function attach(projectId: string, name: string, primary = false): Promise<string> {
  const id = newId();
  await rig.db
    .insert(repositories)
    .values({ id, projectId, name, url: `/${projectId}/${name}`, baseBranch: "trunk", primary });
  return id;
}
const basesOf = async ({ id }: { id: string }) =>
  (await repositoriesOfTask(rig.db, await findTask(rig.db, id))).map(({ name, baseBranch }) => `${name} ${baseBranch}`);

test("a change of the project reaches the tasks that have yet to start, and no others", async () => {
  const projectId = await rig.addProject();
  const [started, waiting] = [await rig.add(projectId), await rig.add(projectId, { start: false })];
  await rig.workflow.cancel(started.id);
  await rig.db.update(repositories).set({ baseBranch: "next", primary: false }).where(eq(repositories.id, projectId));
  await attach(projectId, "lib", true);

  expect(await rig.workflow.resume(started.id)).toMatchObject({ stage: "planning", base: "main" });
  expect(await basesOf(started)).toEqual(["shop main"]);
  expect((await rig.workflow.show(waiting.id)).base).toBe("trunk");
  await rig.workflow.start(waiting.id);
  await attach(projectId, "late");
  expect(await basesOf(waiting)).toEqual(["lib trunk", "shop next"]);
});

test("a resumed task goes on without a removed repository, or with the one that took its name", async () => {
  const projectId = await rig.addProject();
  const lib = await attach(projectId, "lib");
  const task = await rig.add(projectId);
  await rig.workflow.cancel(task.id);
  await markRemoved(rig.db, [projectId, lib]);
  const again = await attach(projectId, "shop", true);
  expect(await basesOf(task)).toEqual(["shop main", "lib trunk"]);

  await rig.workflow.resume(task.id);
  const pinned = await repositoriesOfTask(rig.db, await findTask(rig.db, task.id));
  expect(pinned).toMatchObject([{ id: again, baseBranch: "main", primary: true }]);
  const { entries } = await pageOf(rig.db, task.id, { limit: 10 });
  expect(entries.at(-1)?.text).toBe("lib was removed from the project, so this task goes on without it.");
});

test("another repository that took a removed one's name brings its own base branch", async () => {
  const projectId = await rig.addProject();
  const task = await rig.add(projectId);
  await rig.workflow.cancel(task.id);
  await markRemoved(rig.db, [projectId]);
  const other = await attach(projectId, "shop", true);
  await rig.db.update(repositories).set({ url: "/elsewhere" }).where(eq(repositories.id, other));

  await rig.workflow.resume(task.id);
  expect(await basesOf(task)).toEqual(["shop trunk"]);
});
