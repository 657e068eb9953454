import { describeWaiters } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { UserError } from "../../base/errors.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { repositories } from "../projects/tables.ts";
import { pageOf } from "../threads/pages.ts";
import { markOf } from "./naming.ts";
import { createRig } from "./testing/rig.ts";

const COMMIT = "a".repeat(40);
const database = await createTestDatabase();
const rig = createRig(createDb(database.pool));
afterAll(() => database.close());

const stageOf = async (id) => (await rig.workflow.show(id)).stage;

test("a task goes from the backlog to done, and only a turn with a plan moves it on", async () => {
  const { id, branch } = await rig.add(await rig.addProject(), { start: false });
  expect(branch).toBe("feature/000001-fix-the-totals");
  expect((await rig.workflow.start(id)).stage).toBe("planning");
  await rig.playTurn(id, false);
  expect(await stageOf(id)).toBe("planning");
  await rig.playTurn(id);
  expect(await stageOf(id)).toBe("plan_review");

  await Promise.all([rig.workflow.approve(id, COMMIT), rig.workflow.approve(id, COMMIT)]);
  const { entries } = await pageOf(rig.db, id, { limit: 100 });
  expect(entries.filter(({ text }) => text.includes("approved"))).toHaveLength(1);
  await rig.playTurn(id);
  expect(await stageOf(id)).toBe("code_review");
  expect((await rig.workflow.merged(id)).stage).toBe("done");
  await expect(rig.workflow.say(id, { text: "More", mode: "redirect" })).rejects.toThrow("stage done");
});

test("a prompt can be edited until its task starts, and a title that was taken from it follows", async () => {
  const { id } = await rig.add(await rig.addProject(), { start: false });
  expect((await rig.workflow.update(id, { prompt: "Fix the tax\nAnd test it" })).title).toBe("Fix the tax");
  await rig.workflow.update(id, { title: "Sums" });
  expect((await rig.workflow.update(id, { prompt: "Fix the tip" })).title).toBe("Sums");

  await rig.workflow.start(id);
  await expect(rig.workflow.update(id, { title: "Late", prompt: "Too late" })).rejects.toThrow("has started");
  expect((await pageOf(rig.db, id, { limit: 10 })).entries).toMatchObject([
    { text: "Fix the tip", delivery: "pending" },
  ]);
});

test("twenty requests at once neither pass a limit nor share a number", async () => {
  const projectId = await rig.addProject({ wipLimits: { planning: 3, implementation: null, review: null } });
  await Promise.all(Array.from({ length: 20 }, () => rig.add(projectId)));
  const all = await rig.views.list({ projectId, limit: 100 });
  expect(new Set(all.map(({ number }) => number)).size).toBe(20);
  expect(all.filter(({ stage }) => stage === "planning").map(({ number }) => number)).toEqual([3, 2, 1]);
  expect(all[0].waiting).toBe("Waiting for room: the planning limit is 3");

  await rig.playTurn(all.at(-1).id);
  expect(await stageOf(all.at(-4).id)).toBe("planning");
});

test("a task waits for another to be merged, and a cycle is refused", async () => {
  const projectId = await rig.addProject();
  const first = await rig.add(projectId, { start: false, skipPlan: true });
  const second = await rig.add(projectId, { waitsFor: [first.id] });
  const third = await rig.add(projectId, { waitsFor: [second.id] });
  expect(second).toMatchObject({ stage: "backlog", waiting: "Waiting for #1 to be merged" });
  await expect(rig.workflow.update(first.id, { waitsFor: [third.id] })).rejects.toThrow("cycle");
  await expect(rig.workflow.update(first.id, { waitsFor: [first.id] })).rejects.toThrow("cycle");

  await rig.workflow.start(first.id);
  await rig.playTurn(first.id);
  await rig.workflow.merged(first.id);
  expect([await stageOf(second.id), await stageOf(third.id)]).toEqual(["planning", "backlog"]);
});

test("a started task that waits for a cancelled one needs a person, until that is resumed or no longer awaited", async () => {
  const projectId = await rig.addProject();
  const [first, other] = [await rig.add(projectId), await rig.add(projectId)];
  const second = await rig.add(projectId, { waitsFor: [first.id, other.id] });
  await rig.add(projectId, { waitsFor: [first.id], start: false });
  const needs = async () =>
    (await rig.views.needs()).filter((task) => task.projectId === projectId).map(({ id, needs }) => ({ id, ...needs }));
  expect(await needs()).toEqual([]);

  await rig.workflow.cancel(first.id);
  expect(await needs()).toEqual([{ id: second.id, kind: "blocked", text: "Waiting for #1, which was cancelled." }]);
  await rig.workflow.resume(first.id);
  expect(await rig.workflow.show(second.id)).toMatchObject({ needs: null, waiting: "Waiting for #1, #2 to be merged" });

  await rig.workflow.cancel(first.id);
  expect(await rig.workflow.update(second.id, { waitsFor: [] })).toMatchObject({ stage: "planning", needs: null });
});

test("a task keeps waiting for one that is deleted unmerged, until a person lets it go", async () => {
  const projectId = await rig.addProject({ autoStart: true });
  const [first, merged] = [await rig.add(projectId), await rig.add(projectId, { skipPlan: true })];
  const wait = ({ id }: { id: string }) => rig.add(projectId, { waitsFor: [id] });
  const [started, edited] = [await wait(first), await wait(first)];
  expect(describeWaiters(first, [merged, started])).toMatch(/^#3 “Fix the totals” waits for this task/);

  await rig.workflow.remove(first.id);
  await rig.workflow.update(started.id, { title: "Renamed" });
  const needs = { kind: "blocked", text: expect.stringContaining("Waiting for #1, which was deleted") };
  expect(await rig.workflow.show(started.id)).toMatchObject({ stage: "backlog", waitsFor: [], needs });
  expect((await rig.views.needs()).map(({ id }) => id)).toContain(edited.id);
  expect(await rig.workflow.start(started.id)).toMatchObject({ stage: "planning", needs: null });
  await rig.workflow.update(edited.id, { waitsFor: [merged.id] });
  await rig.workflow.start(edited.id);

  await rig.workflow.cancel(edited.id);
  await rig.workflow.merged(merged.id);
  await rig.workflow.remove(merged.id);
  expect((await rig.workflow.resume(edited.id)).stage).toBe("planning");
});

test("ending the wait for one task does not end the wait for a deleted one", async () => {
  const projectId = await rig.addProject();
  const [deleted, cancelled] = [await rig.add(projectId), await rig.add(projectId)];
  const waiter = await rig.add(projectId, { waitsFor: [deleted.id, cancelled.id] });
  await rig.workflow.remove(deleted.id);
  await rig.workflow.cancel(cancelled.id);
  const waiting = expect.stringContaining("Waiting for #1, which was deleted");
  expect(await rig.workflow.update(waiter.id, { waitsFor: [] })).toMatchObject({ stage: "backlog", waiting });
  expect((await rig.workflow.start(waiter.id)).stage).toBe("planning");
});

test("a task in the backlog loses its branch and plan with the last repository, and gets a branch with the next", async () => {
  const projectId = await rig.addProject();
  const [first, second] = [await rig.add(projectId, { start: false }), await rig.add(projectId, { start: false })];
  const removed = await rig.db.delete(repositories).where(eq(repositories.projectId, projectId)).returning();
  expect(await rig.workflow.start(first.id)).toMatchObject({ stage: "implementing", branch: null });

  await rig.db.insert(repositories).values(removed);
  expect((await rig.workflow.start(second.id)).branch).toBe(`feature/000002-fix-the-totals-${markOf(projectId)}`);
});

test("the backlog starts by itself when the project says so", async () => {
  expect((await rig.add(await rig.addProject({ autoStart: true }), { start: false })).stage).toBe("planning");
});

test("a message sent twice with one key is in the thread once, whatever it holds", async () => {
  const { id } = await rig.add(await rig.addProject());
  const message = { text: "'; drop table tasks; -- \0 \ud800 😀", mode: "queue", key: "once" };
  const [one, two] = await Promise.all([rig.workflow.say(id, message), rig.workflow.say(id, message)]);
  expect([one.seq, two.seq]).toEqual([2, 2]);
  expect(two.text).toBe("'; drop table tasks; -- \ufffd \ufffd 😀");
});

test("no batches of simultaneous actions pass a limit, or fail other than by a clear refusal", async () => {
  const actions = {
    start: (id) => rig.workflow.start(id),
    say: (id) => rig.workflow.say(id, { text: "Again", mode: "redirect" }),
    turn: (id) => rig.playTurn(id),
    anotherTurn: (id) => rig.playTurn(id),
    approve: (id) => rig.workflow.approve(id, COMMIT),
    merged: (id) => rig.workflow.merged(id),
    cancel: (id) => rig.workflow.cancel(id),
    resume: (id) => rig.workflow.resume(id),
  };
  const batch = fc.array(fc.tuple(fc.constantFrom(...Object.keys(actions)), fc.nat(3)), { minLength: 2, maxLength: 5 });
  const property = fc.asyncProperty(fc.array(batch, { minLength: 8, maxLength: 12 }), async (batches) => {
    const projectId = await rig.addProject({ wipLimits: { planning: 1, implementation: 1, review: 1 } });
    const made = await Promise.all([0, 1, 2, 3].map((n) => rig.add(projectId, { skipPlan: n % 2 === 0 })));
    for (const steps of batches) {
      const results = await Promise.allSettled(steps.map(([name, n]) => actions[name](made[n].id)));
      expect(results.filter(({ reason }) => reason && !(reason instanceof UserError))).toEqual([]);
      const stages = (await rig.views.list({ projectId, limit: 10 })).map(({ stage }) => stage);
      for (const limited of ["planning", "implementing", "code_review"]) {
        expect(stages.filter((stage) => stage === limited).length).toBeLessThanOrEqual(1);
      }
    }
  });
  await fc.assert(property, { seed: 3, numRuns: 10 });
});
