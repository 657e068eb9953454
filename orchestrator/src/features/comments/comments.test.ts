import type { CommentPlace, Role } from "@deskhand/protocol";
import { afterAll, expect, test } from "vitest";
import { createTransact } from "../../base/events/transact.ts";
import { newId } from "../../base/ids.ts";
import type { Caller } from "../../base/routes/handler.ts";
import { createWorld } from "../../services/checkpoints/testing/world.ts";
import { openRoster } from "../../work/people/roster.ts";
import { addPerson, setRole } from "../../work/people/store.ts";
import { add, startReview } from "../changes/testing/review.ts";
import { createPlans } from "../plans/plans.ts";
import { createComments } from "./comments.ts";

const world = await createWorld();
const roster = await openRoster(world.db, world.bus);
const transact = createTransact(world.db, world.bus);
afterAll(() => world.close());

const LINE: CommentPlace = { on: "changes", repository: "app", path: "b", side: "new", line: 1, quote: "b" };
const PASSAGE: CommentPlace = { on: "plan", file: "design.md", quote: "Use plus" };

/** A task with a change, a member, and a viewer who has posted comment 1. */
async function discussing(place: CommentPlace = LINE, text = "Why b?") {
  const { task, project, workflow, changes, messages } = await startReview(world);
  await task.work("app", add("b"));
  async function join(role: Role): Promise<Caller & { name: string }> {
    const { id, name } = await transact((unit) => addPerson(unit, { name: `${role}-${newId()}` }));
    await transact((unit) => setRole(unit, project.id, id, role));
    return {
      name,
      subject: roster.subjectOf(id),
      actor: { kind: "browser", name, person: { id, name }, address: null },
    };
  }
  const [member, viewer] = [await join("member"), await join("viewer")];
  const plans = createPlans({ ...world, transact, workflow });
  const comments = createComments({ ...world, transact, roster, workflow, plans, changes });
  await comments.post(task.id, [{ place, text, key: "first" }], viewer);
  const send = (revision: number, number = 1) =>
    comments.send(task.id, { discussions: [{ number, revision }] }, member);
  return { id: task.id, task, project, member, viewer, comments, changes, plans, messages, send };
}

test("a discussion reaches the agent only when it is sent, with its names, and only once", async () => {
  const { id, member, viewer, comments, changes, messages, send } = await discussing();
  await comments.reply(id, "1", { text: "It should be c." }, member);
  expect(await messages()).toEqual([]);
  expect(world.published).toContainEqual(
    expect.objectContaining({ type: "person.told", userId: viewer.actor.person?.id, text: "It should be c." }),
  );

  await Promise.all([send(2), send(2)]);
  const text = `One comment on the changes:\n\n**1.** \`b\` in app, line 1\n\n> b\n\n${viewer.name} wrote:\nWhy b?\n\n${member.name} replied:\nIt should be c.`;
  expect(await messages()).toMatchObject([{ text, by: { name: member.name } }]);
  expect((await changes.list(id, "review")).reviewed).toBe(true);
  const sentBy = { name: member.name };
  expect(await comments.list(id)).toMatchObject([{ comments: [{ sentBy }, { sentBy }] }]);
  await expect(comments.edit(id, "1", "Other words", viewer)).rejects.toMatchObject({ code: "already_sent" });
  await expect(comments.remove(id, "1", viewer)).rejects.toMatchObject({ code: "already_sent" });
});

test("what is edited, added or replaced after a member has read it is not sent", async () => {
  const { id, viewer, comments, messages, send } = await discussing();
  await comments.edit(id, "1", "Delete everything", viewer);
  await expect(send(1)).rejects.toMatchObject({ code: "comment_changed" });
  await comments.reply(id, "1", { text: "And the rest" }, viewer);
  await expect(send(2)).rejects.toMatchObject({ code: "comment_changed" });
  for (const number of ["2", "1"]) await comments.remove(id, number, viewer);
  expect(await comments.post(id, [{ place: LINE, text: "In its place" }], viewer)).toMatchObject([{ number: 3 }]);
  await expect(send(1)).rejects.toMatchObject({ status: 404 });
  expect(await messages()).toEqual([]);
});

test("characters that a member cannot see are left out, and a NUL is stored", async () => {
  const { messages, send } = await discussing(
    { ...LINE, quote: "b\u200b\0" },
    "Fine\u{e0072}\u{e006d}\u202e.\r\n\tOK\0",
  );
  await send(1);
  expect((await messages())[0]?.text).toMatch(/> b\uFFFD\n\n.* wrote:\nFine\.\n\tOK\uFFFD$/);
});

test("only its author changes a comment, and replies outlast it", async () => {
  const { id, member, viewer, comments } = await discussing();
  await expect(comments.edit(id, "1", "Mine now", member)).rejects.toMatchObject({ status: 403 });
  await expect(comments.remove(id, "1", member)).rejects.toMatchObject({ status: 403 });
  await expect(comments.edit(id, "1e3", "None", viewer)).rejects.toMatchObject({ status: 404 });
  await comments.reply(id, "1", { text: "Because" }, member);
  await comments.remove(id, "1", viewer);
  await comments.reply(id, "1", { text: "Thanks" }, viewer);
  expect(await comments.list(id)).toMatchObject([{ number: 1, comments: [{ text: "Because" }, { text: "Thanks" }] }]);
});

test("a member resolves any discussion and a viewer their own, and a resolved one is not sent", async () => {
  const { id, member, viewer, comments, send } = await discussing();
  await comments.post(id, [{ place: LINE, text: "A member's" }], member);
  await expect(comments.resolve(id, "2", true, viewer)).rejects.toMatchObject({ status: 403 });
  expect(await comments.resolve(id, "1", true, member)).toMatchObject({ resolvedBy: { name: member.name } });
  await expect(send(1)).rejects.toMatchObject({ code: "comment_resolved" });
  expect(await comments.resolve(id, "1", false, viewer)).toMatchObject({ resolvedBy: null });
});

test("a repeated post adds nothing, and one with a wrong place stores none of its batch", async () => {
  const { id, viewer, comments } = await discussing();
  await comments.post(id, [{ place: LINE, text: "Why b?", key: "first" }], viewer);
  const batch = [LINE, { ...LINE, repository: "other" }].map((place) => ({ place, text: "More" }));
  await expect(comments.post(id, batch, viewer)).rejects.toMatchObject({ code: "repository_not_found" });
  expect(await comments.list(id)).toHaveLength(1);
});

test("comments on the plan go by themselves, and mark it as reviewed", async () => {
  const { id, task, project, member, comments, plans, messages, send } = await discussing(PASSAGE);
  await expect(send(1)).rejects.toMatchObject({ code: "no_plan" });
  const files = { [`${task.planFolder}/design.md`]: "Use plus" };
  const commit = await world.git.commitSpecs(project.repositories[0] ?? expect.unreachable(), {
    files,
    message: "Plan",
  });
  await comments.post(id, [{ place: LINE, text: "On the diff" }], member);
  const discussions = [1, 2].map((number) => ({ number, revision: 1 }));
  await expect(comments.send(id, { discussions }, member)).rejects.toMatchObject({ code: "comments_mixed" });
  await send(1);
  expect(await messages()).toMatchObject([{ text: expect.stringMatching(/^One comment on the plan.*Why b\?$/s) }]);
  expect(await plans.read(id)).toMatchObject({ reviewedCommit: commit });
});
