import { text } from "node:stream/consumers";
import { eq } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { wholeDiff } from "../orchestrator/src/features/changes/present.ts";
import { createSideFinder } from "../orchestrator/src/features/changes/sides.ts";
import { createOrigins } from "../orchestrator/src/features/history/origins.ts";
import { turnSides } from "../orchestrator/src/features/history/turn-sides.ts";
import { createWorld, shell, type World } from "../orchestrator/src/services/checkpoints/testing/world.ts";
import { withTask } from "../orchestrator/src/work/aggregate/lock.ts";
import { findTask } from "../orchestrator/src/work/tasks/queries.ts";
import { addEntry } from "../orchestrator/src/work/threads/entries.ts";
import { turns } from "../orchestrator/src/work/turns/tables.ts";
import { addTurn, startDesk } from "./testing/desk.ts";

let world: World;
beforeAll(async () => {
  world = await createWorld();
}, 120_000);
afterAll(() => world.close());

async function startWork(script = "seq 9 > a") {
  const project = await world.addProject({ app: script });
  const task = await project.addTask();
  const desk = await startDesk(world, task, project);
  const needs = { ...world, finder: createSideFinder(world) };
  const origins = createOrigins(needs);
  let number = 0;

  async function begin(): Promise<string> {
    const promptId = await addTurn(world, task.id, ++number, { afterSeq: (await findTask(world.db, task.id)).lastSeq });
    await desk.beforeTurn();
    await desk.saveBefore(promptId);
    await world.checkpoints.startSaved(task.id);
    return promptId;
  }

  async function traced(path: string, turn?: number) {
    const [sides] = await (turn
      ? turnSides(needs, task.id, turn)
      : needs.finder.sidesOf(await findTask(world.db, task.id), "base"));
    if (!sides) throw new Error("No repository is listed");
    const lines = (await sides.objects.run(["cat-file", "blob", `${sides.to}:${path}`])).split("\n");
    const found = await origins(task.id, { repository: "app", from: sides.from, to: sides.to, path, turn });
    return found.flatMap(({ line, count, ...origin }) =>
      lines.slice(line - 1, line - 1 + count).map((text) => ({ text, ...origin })),
    );
  }

  return {
    ...{ project, task, desk, begin, traced },
    async turn(work: string | (() => Promise<unknown>)) {
      const promptId = await begin();
      await (typeof work === "string" ? desk.run(work) : work());
      await desk.publish();
      await desk.saveAfter(promptId);
      await world.db.update(turns).set({ state: "concluded" }).where(eq(turns.id, promptId));
    },
    /** The lines that a turn's diff adds and removes. */
    changed: async (turn: number) =>
      (await text(wholeDiff(await turnSides(needs, task.id, turn)))).match(/^[+-](?![+-]).*/gm) ?? [],
    blamed: async (path: string, turn?: number) =>
      (await traced(path, turn)).map(({ text, turn }) => `${turn} ${text}`),
    pushed: () => expect.poll(async () => (await world.git.pushesOf([task.id])).size, { timeout: 20_000 }).toBe(0),
  };
}

test("each turn has its own lines, committed or not, and a person's edits between turns are no turn's", async () => {
  const { desk, turn, begin, changed, blamed, project } = await startWork();
  await turn("echo first >> a");
  await desk.run("echo person >> a");
  await turn("echo second >> a; git commit -qam Both; sed -i /^3$/d a");
  await turn("git checkout -q --detach; echo third >> a; git commit -qam Third --amend; echo staged > b; git add b");
  await turn("git checkout -qB $(git branch --format='%(refname:short)' --list 'feature/*')");
  await begin();
  await desk.run("echo open >> a");
  await desk.save();

  expect(await Promise.all([1, 2, 3, 4, 5].map(changed))).toEqual([
    ["+first"],
    ["-3", "+second"],
    ["+third", "+staged"],
    [],
    ["+open"],
  ]);
  expect(await blamed("a")).toEqual(["1 first", "2 second", "3 third", "5 open"]);
  expect(await blamed("a", 2)).toEqual(["2 second"]);
  expect(await blamed("b")).toEqual(["3 staged"]);
  await expect(changed(6)).rejects.toThrow("The task has no turn 6");
  expect(
    await shell(world.git.mirrorPath(project.repositories[0]?.id ?? ""), "git for-each-ref refs/deskhand/chain"),
  ).toBe("");
});

test("what the agent takes in from the base, or from another person, in the middle of a turn is not that turn's", async () => {
  const { project, task, desk, turn, changed, blamed, pushed } = await startWork("seq 30 > a");
  await turn("sed -i '5a first' a; git commit -qam First");
  await pushed();
  await turn(async () => {
    await project.outside("app", "sed -i '15a base' a; git commit -qam Base; git push -q origin main");
    await project.outside(
      "app",
      `git fetch -q; git checkout -q ${task.branch}; sed -i '25a colleague' a; git commit -qam Theirs; git push -q`,
    );
    await desk.run("echo second >> a; git commit -qam Second; git pull -q --no-rebase; git merge -q origin/main");
  });
  expect(await changed(2)).toEqual(["+second"]);
  expect(await blamed("a")).toEqual(["1 first", "2 second"]);
});

test("lines keep their turns through a rename, whatever the file is called and however its lines end", async () => {
  const { turn, blamed } = await startWork("echo '* text=auto' > .gitattributes");
  await turn(String.raw`printf 'one\r\ntwo\r\nthree\r\n' > 'draft "é".txt'`);
  await turn(String.raw`mv draft* ':final é*.txt'; printf 'four\r\n' >> :final*`);
  expect(await blamed(":final é*.txt")).toEqual(["1 one", "1 two", "1 three", "2 four"]);
});

test("a line leads to the edit that wrote it, and an abandoned turn or one with no checkpoint has no lines", async () => {
  const { task, desk, turn, traced, changed } = await startWork();
  async function edit(before: string | null, after: string, script: string): Promise<void> {
    await desk.run(script);
    const tool = {
      title: "c",
      kind: "edit",
      status: "completed",
      diffs: [{ path: "/home/agent/repos/app/c", before, after }],
    } as const;
    await withTask(world.transact, task.id, (locked) => addEntry(locked, script, "c\n", { kind: "tool", tool }));
  }
  await turn("echo old > c");
  await world.checkpoints.drop(task.id, "before-1");
  await turn("echo shell >> c");
  await world.db
    .update(turns)
    .set({ abandoned: true })
    .where(eq(turns.id, `${task.id}-2`));
  await desk.run("echo old > c");
  await turn(async () => {
    await edit("old\n", "old\nf {\n}\n", String.raw`printf 'f {\n}\n' >> c`);
    await edit("}\n", "}\nlet g = one {\nbody\n}\n", String.raw`printf 'let g = one {\nbody\n}\n' >> c`);
    await edit("one", "two", "sed -i s/one/two/ c; echo shell >> c");
  });
  const found = (await traced("c")).map(({ text, turn, edit }) => [text, turn, edit]);
  expect(found).toEqual([
    ["f {", 3, 1],
    ["}", 3, 1],
    ["let g = two {", 3, 3],
    ["body", 3, 2],
    ["}", 3, 2],
    ["shell", 3, null],
  ]);
  expect(await changed(2)).toEqual(["+shell"]);
  await expect(changed(1)).rejects.toThrow("No checkpoint is kept from before turn 1");
});
