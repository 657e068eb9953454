import { eq } from "drizzle-orm";
import { expect, onTestFinished, test, vi } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { sandboxes } from "../../work/sandboxes/tables.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { createWorkflow } from "./create-workflow.ts";

test("a project's tasks go in one transaction, and only those that started are looked for elsewhere", async () => {
  const database = await createTestDatabase();
  onTestFinished(database.close);
  const rig = createRig(createDb(database.pool));
  const projectId = await rig.addProject();
  const [started, bystander] = [await rig.add(projectId), await rig.add(await rig.addProject())];
  await rig.db.update(sandboxes).set({ attempt: 1 }).where(eq(sandboxes.taskId, started.id));
  const ids = [started.id];
  while (ids.length < 10) ids.push((await rig.add(projectId, { waitsFor: ids.slice(-1) })).id);

  const [transact, discard, deleted] = [vi.fn(rig.transact), vi.fn(async () => {}), []];
  rig.bus.subscribe((change) => change.type === "task.deleted" && deleted.push(change.taskId));
  await createWorkflow({ ...rig, transact, discard }).removeAll(projectId);

  expect(await rig.views.list({ limit: 20 })).toMatchObject([{ id: bystander.id }]);
  expect(deleted.sort()).toEqual(ids.sort());
  expect(transact).toHaveBeenCalledOnce();
  expect(discard.mock.calls).toMatchObject([[{ taskId: started.id }]]);
});
