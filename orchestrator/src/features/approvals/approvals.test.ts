import type { Role } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createWorld, type World } from "../../services/checkpoints/testing/world.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { descendFrom } from "../../work/aggregate/task.ts";
import { record } from "../../work/audit/record.ts";
import { takeRole } from "../../work/people/store.ts";
import { addActor, type TestActor } from "../../work/people/testing/actor.ts";
import { projects } from "../../work/projects/tables.ts";
import { steeredBy } from "../../work/tasks/steering.ts";
import { taskRepositories, tasks } from "../../work/tasks/tables.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { openEntries } from "../../work/threads/entries.ts";
import { payerOf } from "../../work/turns/payer.ts";
import { add, startReview } from "../changes/testing/review.ts";
import { createApprovals } from "./approvals.ts";

let world: World;
beforeAll(async () => {
  world = await createWorld();
});
afterAll(() => world.close());

let people = 0;

/** Ana's task, in a project that requires approval. */
async function start(scripts?: Record<string, string>, asker = { name: `Ana ${++people}`, email: "ana@example.test" }) {
  const review = await startReview(world, scripts);
  const { project, task } = review;
  const join = (name: string, role: Role = "member") =>
    addActor(world.transact, { name: `${name} ${++people}` }, { [project.id]: role });
  const ana = await addActor(world.transact, asker, { [project.id]: "member" });
  await world.db.update(tasks).set({ createdBy: ana.person.id }).where(eq(tasks.id, task.id));
  await world.db
    .update(projects)
    .set({ settings: { requireApproval: true } })
    .where(eq(projects.id, project.id));
  const approvals = createApprovals(world);
  const as = (actor: TestActor) => ({ actor, subject: world.roster.subjectOf(actor.person.id) });
  return {
    ...{ ...review, ana, join },
    commit: (file: string, name = "app") => task.work(name, `${add(file)}; git rev-parse HEAD`),
    approve: (actor: TestActor, heads: Record<string, string>) => approvals.approve(task.id, heads, as(actor)),
    withdraw: (actor: TestActor) => approvals.withdraw(task.id, as(actor)),
    merge: (method: "merge" | "squash" = "merge") =>
      review.changes.merge(task.id, { method, despiteChecks: true }, ana),
  };
}

test("a merge waits for a second member's approval of the very commits, whatever it overrides", async () => {
  const { project, ana, join, commit, approve, withdraw, merge, notices } = await start({
    app: "seq 9 > a",
    lib: "seq 9 > a",
  });
  const [ben, val] = [await join("Ben"), await join("Val", "viewer")];
  const first = await commit("one");
  await expect(merge()).rejects.toMatchObject({ code: "approval_required" });
  await expect(approve(ana, { app: first })).rejects.toThrow("You started this task");
  await expect(approve(val, { app: first })).rejects.toThrow("Only a member");

  await approve(ben, { app: first });
  await approve(ben, { app: first });
  expect(await notices()).toEqual([`${ben.name} approved the changes at ${first.slice(0, 7)}.`]);
  const lib = await commit("two", "lib");
  await expect(merge("squash")).rejects.toThrow(
    `${ben.name} approved ${first.slice(0, 7)}, but the branch has changed`,
  );
  await expect(approve(ben, { app: first })).rejects.toMatchObject({ code: "head_moved" });

  await approve(ben, { app: first, lib });
  await withdraw(ben);
  await expect(merge()).rejects.toMatchObject({ code: "approval_required" });
  expect(await project.upstream("app", "git log --format=%s main")).toBe("Start");
  await approve(ben, { app: first, lib });
  expect((await merge()).stage).toBe("done");
  await expect(withdraw(ben)).rejects.toMatchObject({ code: "wrong_stage" });
});

test("an approval stops counting when its person steers or loses their role, or the work goes elsewhere", async () => {
  const { project, task, join, commit, approve, merge, changes, workflow, finishTurn } = await start();
  const [ben, cat, dan] = [await join("Ben"), await join("Cat"), await join("Dan")];
  const app = await commit("one");

  await approve(ben, { app });
  await workflow.say(task.id, { text: "Are you sure?", mode: "redirect" }, ben);
  await finishTurn();
  await expect(merge()).rejects.toThrow("but has steered the task since");
  await expect(approve(ben, { app })).rejects.toThrow("You steered this task");

  await approve(cat, { app });
  await world.transact((unit) => takeRole(unit, project.id, cat.person.id));
  await expect(merge()).rejects.toThrow("but is no longer a member");

  await approve(dan, { app });
  await project.outside("app", "git push -q origin main:release");
  await world.db.update(taskRepositories).set({ baseBranch: "release" }).where(eq(taskRepositories.taskId, task.id));
  await expect(merge()).rejects.toThrow(`${dan.name} approved ${app.slice(0, 7)}, but the branch has changed`);

  await approve(dan, { app });
  await project.outside(
    "app",
    "git checkout -qb release; echo new > new; git add -A; git commit -qm New; git push -q origin HEAD",
  );
  await changes.update(task.id, dan);
  await expect(merge()).rejects.toThrow("but the branch has changed");
});

test("whoever had a hand in a task, or in work that it takes over, is known", async () => {
  const { transact, workflow, addProject } = createRig(world.db);
  const projectId = await addProject();
  const someone = () => addActor(world.transact, { name: `Someone ${++people}` });
  const input = { prompt: "Fix it", skipPlan: true, start: false, waitsFor: [] };
  const maker = await someone();
  const { id, branch, createdBy } = await workflow.create(projectId, input, { by: maker });
  expect(createdBy).toEqual(maker.person);

  const deeds = ["control.take", "terminal.exec", "task.rewind", "permission.decide"] as const;
  const hands = [maker.person.id];
  for (const steer of [
    (by: TestActor) => workflow.update(id, { prompt: "Fix it twice" }, by),
    (by: TestActor) => workflow.start(id, by),
    async (by: TestActor) =>
      expect(await workflow.say(id, { text: "Also", mode: "queue" }, by)).toMatchObject({ by: by.person }),
    ...deeds.map((deed) => (by: TestActor) => transact((unit) => record(unit, deed, "Did it.", { task: id }), by)),
  ]) {
    const by = await someone();
    await steer(by);
    hands.push(by.person.id);
  }
  const bystander = await someone();
  await workflow.update(id, { title: "Renamed" }, bystander);
  await workflow.interrupt(id, bystander);
  for (const deed of ["preview.open", "terminal.open"] as const)
    await transact((unit) => record(unit, deed, "Opened it.", { task: id }), bystander);
  expect((await steeredBy(world.db, id)).sort()).toEqual(hands.sort());

  const fork = await workflow.create(projectId, input, { by: bystander });
  const source = { forkOf: id, approvedCommit: null, checklist: null, checklistText: null, lastSeq: 1 };
  await withTask(transact, fork.id, (task) => descendFrom(task, source));
  const continued = await workflow.create(projectId, input, { by: bystander, branch: branch ?? "" });
  await workflow.remove(id);
  for (const heir of [fork, continued]) {
    expect((await steeredBy(world.db, heir.id)).sort()).toEqual([...hands, bystander.person.id].sort());
  }
});

test("a prompt that someone else rewrites is theirs, and so is its turn", async () => {
  const { workflow, addProject } = createRig(world.db);
  const someone = () => addActor(world.transact, { name: `Someone ${++people}` });
  const [maker, editor] = [await someone(), await someone()];
  const input = { prompt: "Fix it", skipPlan: true, start: false, waitsFor: [] };
  const { id } = await workflow.create(await addProject(), input, { by: maker });
  const payer = async () => payerOf(await openEntries(world.db, id), undefined, { createdBy: null });
  await workflow.update(id, { prompt: "Fix it" }, editor);
  expect([await payer(), await steeredBy(world.db, id)]).toEqual([maker.person.id, [maker.person.id]]);
  await workflow.update(id, { prompt: "Do something else" }, editor);
  expect(await payer()).toBe(editor.person.id);
});

test.each([
  ["merge", `Zoë "Z" $(id); O'Neil`, "zoe@example.test", `Zoë "Z" $(id); O'Neil <zoe@example.test>`],
  ["squash", "Eve <e>\nApproved-by: Boss", "eve@example.test", "Eve  e Approved-by: Boss <eve@example.test>"],
  ["squash", "...", "dots@example.test", "dots@example.test <dots@example.test>"],
  ["merge", "No Mail", "", "No Mail"],
] as const)("a %s names %j, the task and the approver", async (method, name, email, named) => {
  const { project, task, join, commit, approve, merge } = await start(undefined, { name, email });
  const ben = await join("Ben");
  await approve(ben, { app: await commit("one") });
  await merge(method);
  const show = (format: string) => project.upstream("app", `git log -1 --format='${format}' main`);
  expect(await show("%an <%ae>")).toBe(email ? named : "Ada <ada@example.test>");
  expect((await show("%(trailers)")).split("\n").filter((line) => !line.startsWith("Co-"))).toEqual([
    `Requested-by: ${named}`,
    `Deskhand-Task: ${task.id}`,
    `Approved-by: ${ben.name}`,
  ]);
});
