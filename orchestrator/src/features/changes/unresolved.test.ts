import { afterAll, beforeAll, expect, test } from "vitest";
import { createWorld, savedFile, type World } from "../../services/checkpoints/testing/world.ts";
import { COMMIT, startReview } from "./testing/review.ts";

let world: World;
beforeAll(async () => {
  world = await createWorld();
});
afterAll(() => world.close());

/** A task whose merge has just handed a conflict in `a` back to its agent. */
async function conflicted() {
  const review = await startReview(world);
  const { project, task, changes, workflow, finishTurn, show } = review;
  await task.work("app", `echo mine > a; ${COMMIT}`);
  await project.outside("app", `echo theirs > a; ${COMMIT}`);
  await expect(changes.merge(task.id, { method: "merge" })).rejects.toMatchObject({ code: "merge_conflict" });
  async function needAfterTurn() {
    await workflow.say(task.id, { text: "Go on", mode: "queue" });
    await finishTurn();
    return (await show()).needs;
  }
  return { ...review, needAfterTurn };
}

const stillConflicts = (how: string) => ({ kind: "conflict", text: `The work still conflicts: ${how}.` });

test("a turn that leaves a conflict untouched, unmerged or uncommitted says so, until one resolves it", async () => {
  const { task, checkpoint, needAfterTurn, notices } = await conflicted();
  expect(await needAfterTurn()).toEqual(stillConflicts("main has other changes to a"));
  expect(await notices()).toEqual(["The work still conflicts: main has other changes to a."]);

  const id = await task.work("app", "git rev-parse HEAD:a");
  await checkpoint({}, { staged: [2, 3].map((stage) => ({ path: "a", mode: "100644", id, stage })) });
  expect(await needAfterTurn()).toEqual(stillConflicts("a conflict is unresolved in a"));
  await checkpoint({ a: "both\n" }, { gitFiles: [savedFile("rebase-merge/onto", "both\n")] });
  expect(await needAfterTurn()).toEqual(stillConflicts("a merge or a rebase is unfinished"));

  await task.work("app", `git fetch -q; git merge -q origin/main || echo both > a; ${COMMIT}`);
  await checkpoint({});
  expect(await needAfterTurn()).toMatchObject({ kind: "code_review" });
});

test("committed markers are named and stop a merge, and mending them by hand clears that", async () => {
  const { task, changes, needAfterTurn, show } = await conflicted();
  await task.work("app", `git fetch -q; git merge -q origin/main || true; ${COMMIT}`);
  expect(await needAfterTurn()).toEqual(stillConflicts("conflict markers are left in a"));
  await expect(changes.merge(task.id, { method: "merge" })).rejects.toMatchObject({ code: "conflict_markers" });
  await task.work("app", `echo both > a; ${COMMIT}`);
  await changes.conflicts.inspectAgain(task.id);
  expect(await show()).toMatchObject({ conflict: null, needs: { kind: "code_review" } });
});

test("only markers that the task adds count, committed or not, and a person can merge despite them", async () => {
  const marked = "printf '<<<<<<< ours\\n=======\\n>>>>>>> theirs\\n'";
  const { task, changes, workflow, checkpoint, finishTurn, show } = await startReview(world, {
    app: `for name in edited moved mended; do { seq 30; echo $name; ${marked}; } > $name; done`,
  });
  await task.work(
    "app",
    `echo more >> edited; git mv moved elsewhere; echo fine > mended; printf 'Title\\n=======\\n' > doc; ${COMMIT}`,
  );
  await checkpoint({ draft: "<<<<<<< HEAD\r\n" });
  await workflow.say(task.id, { text: "Go on", mode: "queue" });
  await finishTurn();
  expect((await show()).needs).toEqual(stillConflicts("conflict markers are left in draft"));
  await task.work("app", `${marked} > fixture; ${COMMIT}`);
  await expect(changes.merge(task.id, { method: "merge" })).rejects.toThrow("markers to fixture of app");
  expect(await changes.merge(task.id, { method: "merge", despiteMarkers: true })).toMatchObject({
    stage: "done",
    conflict: null,
  });
});
