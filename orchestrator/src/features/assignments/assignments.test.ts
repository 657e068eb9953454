import { type Actor, isNeedOf, type Role } from "@deskhand/protocol";
import { afterAll, expect, test } from "vitest";
import { createDb } from "../../base/db/db.ts";
import type { Change } from "../../base/events/bus.ts";
import { newId } from "../../base/ids.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { openRoster } from "../../work/people/roster.ts";
import { addPerson, removePerson, setRole } from "../../work/people/store.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { approvals } from "../approvals/tables.ts";
import { workflowOf } from "../changes/testing/workflow.ts";
import { taskPeople } from "./feature.ts";

const database = await createTestDatabase();
const rig = createRig(createDb(database.pool));
const roster = await openRoster(rig.db, rig.bus);
const feature = taskPeople({ ...rig, roster });
rig.parts.push(feature);
afterAll(() => database.close());

const runJob = (name: string, key: string) => feature.jobs?.find((job) => job.name === name)?.run(key);

/** A task of Ada's whose changes are ready. */
async function inReview() {
  const projectId = await rig.addProject();
  const give = (id: string, role: Role) => rig.transact((unit) => setRole(unit, projectId, id, role));
  async function join(role: Role) {
    const { id, name } = await rig.transact((unit) => addPerson(unit, { name: `Person ${newId()}` }));
    await give(id, role);
    return { id, name };
  }
  const people = { ada: await join("member"), ben: await join("member"), vi: await join("viewer") };
  const by: Actor = { kind: "browser", name: "Ada", person: people.ada, address: null };
  const input = { prompt: "Fix the totals", skipPlan: true, start: true, waitsFor: [] };
  const { id } = await rig.workflow.create(projectId, input, { by });
  await workflowOf(rig.db, id, rig).finishTurn();
  async function needed(): Promise<string[]> {
    const task = (await rig.views.needs()).find((each) => each.id === id) ?? expect.unreachable();
    return Object.entries(people).flatMap(([name, { id }]) => (isNeedOf(task, roster.subjectOf(id)) ? name : []));
  }
  return { id, ...people, give, needed };
}

test("a need is the creator's, then the assignee's, and with nobody every member's", async () => {
  const { id, ada, ben, needed } = await inReview();
  expect(await rig.views.show(id)).toMatchObject({ assignee: ada, reviewer: null });
  expect(await needed()).toEqual(["ada"]);
  await feature.give(id, "assigneeId", ben.name.toUpperCase());
  expect(await needed()).toEqual(["ben"]);
  await feature.give(id, "assigneeId", null);
  expect(await needed()).toEqual(["ada", "ben"]);
});

test("a review is the reviewer's until they approve, and any other need stays the assignee's", async () => {
  const { id, ada, ben, needed } = await inReview();
  expect(await feature.give(id, "reviewerId", ben.id)).toMatchObject({ assignee: ada, reviewer: ben });
  expect(await needed()).toEqual(["ben"]);
  const asking = { ...(await rig.views.show(id)), needs: { kind: "question", text: "Which?" } as const };
  expect([ada, ben].map((person) => isNeedOf(asking, roster.subjectOf(person.id)))).toEqual([true, false]);

  await runJob("end-review", id);
  expect(await rig.views.show(id)).toMatchObject({ reviewer: ben });
  await rig.db.insert(approvals).values({ taskId: id, userId: ben.id, work: [] });
  await runJob("end-review", id);
  expect(await needed()).toEqual(["ada"]);

  // Asked again, he is not answered for by someone else's approval.
  await feature.give(id, "reviewerId", ben.id);
  await rig.db.insert(approvals).values({ taskId: id, userId: ada.id, work: [] });
  await runJob("end-review", id);
  expect(await needed()).toEqual(["ben"]);
});

test("the need of one who loses their role, or is removed, passes on, and the pages hear of it", async () => {
  const { id, ada, ben, vi, give, needed } = await inReview();
  await feature.give(id, "reviewerId", ben.id);
  await give(ben.id, "viewer");
  expect(await needed()).toEqual(["ada"]);
  await rig.transact((unit) => removePerson(unit, ada.id));
  await give(vi.id, "member");
  expect(await needed()).toEqual(["vi"]);

  const heard: Change[] = [];
  rig.bus.subscribe((change) => heard.push(change));
  for (const person of [ada, ben, vi]) await runJob("hand-over", person.id);
  expect(heard).toEqual([ada, ben].map(() => ({ type: "task", taskId: id })));
  await give(ben.id, "member");
  expect(await needed()).toEqual(["ben"]);
});

test("a viewer, an outsider and a name that nobody has are refused alike", async () => {
  const [{ id, vi }, other] = [await inReview(), await inReview()];
  for (const name of [vi.name, other.ada.name, "nobody"]) {
    const message = `"${name}" is not a member of this project. A maintainer can give them that role.`;
    await expect(feature.give(id, "assigneeId", name)).rejects.toMatchObject({ message });
  }
});
