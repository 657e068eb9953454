import { afterAll, beforeAll, expect, test } from "vitest";
import { startOf } from "../orchestrator/src/services/checkpoints/moments.ts";
import { createWorld, type TestProject, type World } from "../orchestrator/src/services/checkpoints/testing/world.ts";
import { addTurn, startDesk } from "./testing/desk.ts";

let world: World;
let project: TestProject;
beforeAll(async () => {
  world = await createWorld();
  project = await world.addProject({ app: "echo one > a.txt" });
}, 120_000);
afterAll(() => world.close());

const LOOK = "git status --short; cat a.txt ~/.local/share/agent/talk";

test("a turn's start has a person's edits and none of the turn, even if it is prompted again after a kill", async () => {
  const task = await project.addTask();
  const desk = await startDesk(world, task, project);
  await desk.run("mkdir -p ~/.local/share/agent; echo earlier > ~/.local/share/agent/talk");
  await desk.save();
  await desk.run("echo person >> a.txt; git add a.txt; echo note > note.txt");
  const before = await desk.run(LOOK);

  const promptId = await addTurn(world, task.id, 1);
  await desk.saveBefore(promptId);
  await desk.run("echo prompt >> ~/.local/share/agent/talk");
  await world.checkpoints.startSaved(task.id);
  await desk.run("echo agent >> a.txt; git commit -qam Work; rm note.txt");
  const after = await desk.run(LOOK);

  await desk.save();
  const restarted = desk.woken();
  await restarted.saveBefore(promptId);
  await restarted.saveAfter(promptId);
  await restarted.saveAfter("another-prompt");
  expect([...(await world.checkpoints.kept(task.id))]).toEqual(["before-1", "after-1"]);

  for (const [name, expected] of Object.entries({ "before-1": before, "after-1": after })) {
    await world.checkpoints.revive(task.id, name);
    expect(await (await startDesk(world, task, project)).run(LOOK)).toBe(expected);
  }
});

test("a turn that never reached the agent shares the next one's start, and one from an older release has none", async () => {
  const task = await project.addTask();
  const desk = await startDesk(world, task, project);
  await addTurn(world, task.id, 1);
  await addTurn(world, task.id, 2, { started: false });
  await desk.saveBefore(await addTurn(world, task.id, 3));
  await desk.save();
  await addTurn(world, task.id, 4, { started: false, state: "concluded" });

  await expect(startOf(world, task.id, 1)).rejects.toThrow(/0\.1\.0.*turn 3/);
  expect(await startOf(world, task.id, 2)).toBe("before-3");
  expect(await startOf(world, task.id, 4)).toBe("before-4");
  await expect(startOf(world, task.id, 5)).rejects.toThrow("The task has no turn 5. Its last is turn 4.");
});
