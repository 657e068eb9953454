import { afterAll, beforeAll, expect, test } from "vitest";
import { createWorld, type World } from "../../services/checkpoints/testing/world.ts";
import { COMMIT, startReview } from "./testing/review.ts";

let world: World;
beforeAll(async () => {
  world = await createWorld();
});
afterAll(() => world.close());

const FILES = "git ls-tree --name-only main";

/** A task with one commit upstream, and a colleague who is on its branch in a clone of their own. */
async function shareBranch() {
  const review = await startReview(world);
  const { project, task, pushed } = review;
  await task.work("app", `echo mine > mine; ${COMMIT}`);
  await pushed();
  await project.unseen("app", `git fetch -q; git switch -q ${task.branch}`);
  const colleagueAdds = (file: string, message = "Help") =>
    project.unseen(
      "app",
      `echo ${file} > ${file}; git add -A; git commit -q --author 'Zoë Ng <zoe@example.test>' -m '${message}'; git push -q origin HEAD`,
    );
  return { ...review, colleagueAdds };
}

test("a diff shows what someone else has just pushed, and a squash credits each author once", async () => {
  const { project, task, changes, diff, colleagueAdds } = await shareBranch();
  await colleagueAdds("one");
  await colleagueAdds("two", "Pair\n\nCo-authored-by: Al <al@example.test>\nCo-authored-by: Z <ZOE@example.test>");
  expect((await diff()).match(/^\+\w+/gm)).toEqual(["+mine", "+one", "+two"]);
  await changes.merge(task.id, { method: "squash" });
  expect(await project.upstream("app", FILES)).toBe("a\nmine\none\ntwo");
  const credited = await project.upstream("app", "git log -1 --format='%(trailers:key=Co-authored-by,valueonly)' main");
  expect(credited.split("\n").slice(-2)).toEqual(["Zoë Ng <zoe@example.test>", "Al <al@example.test>"]);
});

test("what someone else pushes after the diff is refused until it is read, even once the agent has pulled it", async () => {
  const { project, task, changes, diff, colleagueAdds } = await shareBranch();
  const merge = () => changes.merge(task.id, { method: "squash" });
  const refusal = { code: "head_moved", message: expect.stringContaining(`pushed to ${task.branch} of app`) };
  await diff();
  await colleagueAdds("one");
  await expect(merge()).rejects.toMatchObject(refusal);
  await task.work("app", `git pull -q origin ${task.branch}; echo more > more; ${COMMIT}`);
  await expect(merge()).rejects.toMatchObject(refusal);
  expect(await project.upstream("app", FILES)).toBe("a");

  expect(await diff()).toContain("+one");
  await merge();
  expect(await project.upstream("app", FILES)).toBe("a\nmine\nmore\none");
});

test("a commit that was shown and then pushed away is missed", async () => {
  const { project, task, changes, diff, colleagueAdds } = await shareBranch();
  await colleagueAdds("one");
  await diff();
  await project.unseen("app", "git reset -q --hard HEAD~; git push -qf origin HEAD");
  await expect(changes.merge(task.id, { method: "merge" })).rejects.toMatchObject({ code: "head_moved" });
});

test("the agent's own later commits need no new diff, and named commits need none at all", async () => {
  const first = await shareBranch();
  await first.colleagueAdds("one");
  await first.diff();
  await first.task.work("app", `git pull -q origin ${first.task.branch}; echo more > more; ${COMMIT}`);
  expect(await first.changes.merge(first.task.id, { method: "merge" })).toMatchObject({ stage: "done" });

  const { project, task, changes, diff, colleagueAdds } = await shareBranch();
  await diff();
  await colleagueAdds("one");
  const heads = { app: await project.upstream("app", `git rev-parse ${task.branch}`) };
  expect(await changes.merge(task.id, { method: "merge", heads })).toMatchObject({ stage: "done" });
});
