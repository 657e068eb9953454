import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createWorld, type TestProject, type World } from "../../services/checkpoints/testing/world.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import { workflowOf } from "../changes/testing/workflow.ts";
import { code, commentMessage } from "./comments.ts";
import { createPlans } from "./plans.ts";

let world: World;
let project: TestProject;
beforeAll(async () => {
  world = await createWorld();
  project = await world.addProject({ app: "echo one > a.txt" });
});
afterAll(() => world.close());

const WHOLE = { "requirements.md": "Must add", "design.md": "Use plus", "tasks.md": "- [ ] Add" };

async function planning(values: Partial<TaskRow> = { stage: "plan_review" }) {
  const task = await project.addTask(values);
  const { workflow, ...progress } = workflowOf(world.db, task.id);
  const [repository] = project.repositories;
  if (!repository) throw new Error("The project has no repository");
  const write = (files: Record<string, string>, folder = task.planFolder) =>
    world.git.commitSpecs(repository, {
      files: Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text])),
      message: "Plan",
    });
  return { task, write, ...progress, plans: createPlans({ ...world, workflow }) };
}

test("a plan exists once all three files do, and other plans do not move its commit", async () => {
  const { task, plans, write } = await planning();
  expect(await plans.read(task.id)).toMatchObject({ folder: task.planFolder, commit: null, files: [] });
  await write({ "design.md": "Use plus", "tasks.md": "- [ ] Add" });
  expect(await plans.exists(task.id)).toBe(false);
  const commit = await write(WHOLE);
  await write(WHOLE, "design/tasks/999999_other");
  expect(await plans.exists(task.id)).toBe(true);
  const plan = await plans.read(task.id);
  expect([plan.commit, plan.files.map(({ name, text }) => [name, text])]).toEqual([commit, Object.entries(WHOLE)]);
});

test("while implementing, the checklist is the sandbox's", async () => {
  const { task, plans, write } = await planning({ stage: "implementing", checklistText: "- [x] Add" });
  await write(WHOLE);
  expect((await plans.read(task.id)).files.at(-1)?.text).toBe("- [x] Add");
});

test("comments go as one message, and what they were about stays to compare with", async () => {
  const { task, plans, write, messages, stage } = await planning();
  const commit = await write(WHOLE);
  const comments = [
    { file: "design.md" as const, quote: "Use\n$ plus", text: "Why?\n$ echo step" },
    { file: "tasks.md" as const, quote: "", text: "Add a test" },
  ];
  await expect(plans.comment(task.id, { commit: "1".repeat(40), comments })).rejects.toMatchObject({ status: 404 });
  await plans.comment(task.id, { commit, comments });
  const text =
    "2 comments on the plan:\n\n**1.** `design.md`\n\n> Use\n> $ plus\n\nWhy?\n$ echo step\n\n**2.** `tasks.md`\n\nAdd a test";
  expect(await messages()).toMatchObject([{ author: "person", mode: "queue", text }]);
  expect(await stage()).toBe("planning");
  await write({ "design.md": "Use minus" });
  expect(await plans.read(task.id)).toMatchObject({
    reviewedCommit: commit,
    files: [{}, { text: "Use minus", reviewedText: "Use plus" }, {}],
  });
});

test("no quote or file name can start a line of its own", () => {
  const hostile = fc.array(fc.constantFrom("\n", "\r", "\u2028", "$ x", "`", "a")).map((parts) => parts.join(""));
  fc.assert(
    fc.property(hostile, hostile, (name, quote) => {
      expect(commentMessage("it", [{ place: code(name), quote, text: "Fine" }]).text).not.toMatch(/^\$/m);
    }),
    { seed: 1 },
  );
});

test("an edit is pushed, unless the plan changed since it was opened", async () => {
  const { task, plans, write } = await planning();
  const seen = await write(WHOLE);
  await write(WHOLE, "design/tasks/999998_other");
  await plans.edit(task.id, { file: "design.md", text: "Mine", seen });
  await expect(plans.edit(task.id, { file: "design.md", text: "Late", seen })).rejects.toMatchObject({
    code: "plan_changed",
    details: { text: "Mine" },
  });
  expect(await project.upstream("app", `git show helix-specs:${task.planFolder}/design.md`)).toBe("Mine");
});

test("approval names the commit that was read, and a second does nothing", async () => {
  const { task, plans, write, messages } = await planning();
  const old = await write(WHOLE);
  const commit = await write({ "design.md": "Use minus" });
  await expect(plans.approve(task.id, old)).rejects.toMatchObject({ code: "plan_changed", status: 409 });
  await Promise.all([plans.approve(task.id, commit), plans.approve(task.id, commit)]);
  await write({ "tasks.md": "- [x] Add" });
  expect(await plans.approve(task.id)).toMatchObject({ stage: "implementing" });
  expect((await plans.read(task.id)).approvedCommit).toBe(commit);
  expect(await messages()).toMatchObject([{ author: "deskhand", text: expect.stringContaining(commit.slice(0, 7)) }]);
});

test("a plan that was commented on is approved only once the agent has answered", async () => {
  const { task, plans, write, finishTurn } = await planning();
  const commit = await write(WHOLE);
  await plans.comment(task.id, { commit, comments: [{ file: "design.md", quote: "", text: "Why?" }] });
  await expect(plans.approve(task.id, commit)).rejects.toMatchObject({ code: "not_in_plan_review" });
  await finishTurn();
  expect(await plans.approve(task.id, commit)).toMatchObject({ stage: "implementing" });
});

test("a plan that is still being written cannot be approved", async () => {
  const { task, plans, write } = await planning({ stage: "planning" });
  await expect(plans.approve(task.id, await write(WHOLE))).rejects.toMatchObject({ code: "not_in_plan_review" });
});
