import { readdir } from "node:fs/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createWorld, hashOf, type World } from "../../services/checkpoints/testing/world.ts";
import { COMMIT, startReview } from "./testing/review.ts";

let world: World;
beforeAll(async () => {
  world = await createWorld();
});
afterAll(() => world.close());

test("renames, binary files and odd names are listed, each with its own patch", async () => {
  const { task, changes, listed } = await startReview(world, {
    app: "seq 50 > old; echo x > gone; echo y > kind; echo z > z",
  });
  expect(await listed()).toMatchObject({ head: null, files: [] });
  await task.work(
    "app",
    `mv old new; echo 51 >> new; rm gone kind; ln -s new kind; printf 'a\\0b' > image; echo '* diff=evil' > .gitattributes
     echo star > ':(top)*'; echo 'diff --git a/x b/x' > $'tab\\t"é\\n'; echo last >> z; ${COMMIT}`,
  );
  const list = await listed();
  expect(
    list.files.slice(1).map((file) => [file.path, file.oldPath, file.status, file.binary, file.additions]),
  ).toEqual([
    [":(top)*", null, "added", false, 1],
    ["gone", null, "deleted", false, 0],
    ["image", null, "added", true, 0],
    ["kind", null, "modified", false, 1],
    ["new", "old", "renamed", false, 1],
    ['tab\t"é\n', null, "added", false, 1],
    ["z", null, "modified", false, 1],
  ]);
  const files = [...list.files.slice(1), { path: "../outside", oldPath: null }];
  const patches = await changes.patches(task.id, { ...list, files });
  const endings = [
    /\n\+star\n$/,
    /\n-x\n$/,
    /Binary files .* differ\n$/,
    /\n-y\n.*\n\+new\n/s,
    /\n\+51\n$/,
    /\n\+diff --git a\/x b\/x\n$/,
    /\n\+last\n$/,
    /^$/,
  ];
  expect(patches.map(({ patch }) => patch)).toEqual(endings.map((ending) => expect.stringMatching(ending)));
  await expect(changes.patches(task.id, { ...list, to: "1".repeat(40) })).rejects.toMatchObject({ status: 409 });
});

test("2,000 files are listed, 50,000 lines come whole, and a huge patch is cut at a line", async () => {
  const { task, changes, listed } = await startReview(world);
  await task.work(
    "app",
    `mkdir many; for n in {1..2000}; do echo $n > many/$n; done; seq 50000 > long; seq 900000 > huge; ${COMMIT}`,
  );
  const list = await listed();
  expect(list.files).toHaveLength(2002);
  const [huge, long, ...small] = await changes.patches(task.id, { ...list, files: list.files.slice(0, 100) });
  expect([huge?.truncated, huge?.patch.slice(-8)]).toEqual([true, expect.stringMatching(/^\+\d+\n$/)]);
  expect([long?.truncated, long?.patch.match(/^\+\d+$/gm)?.length]).toEqual([false, 50_000]);
  for (const { path, patch } of small) expect(patch.endsWith(`\n+${path.slice("many/".length)}\n`)).toBe(true);
});

test("the diff holds only the task's changes after it takes in the base, and after the base is force-pushed", async () => {
  const { project, task, paths } = await startReview(world);
  await task.work("app", `echo mine > mine; ${COMMIT}`);
  await project.outside("app", `echo theirs > theirs; ${COMMIT}`);
  expect(await paths()).toEqual(["mine"]);
  await task.work("app", "git fetch -q; git merge -q origin/main; git push -q origin HEAD");
  expect(await paths()).toEqual(["mine"]);
  await project.outside(
    "app",
    "git reset -q --hard HEAD~; echo 0 >> a; git commit -qa --amend -m New; git push -qf origin main",
  );
  expect(await paths()).toEqual(["mine"]);
});

test("with several repositories, one of them empty, the text names each", async () => {
  const { task, diff } = await startReview(world, { app: "", lib: "echo a > a" });
  for (const name of ["app", "lib"]) await task.work(name, `echo new > b; ${COMMIT}`);
  expect((await diff()).match(/^\+\+\+ .*/gm)).toEqual(["+++ b/app/b", "+++ b/lib/b"]);
});

test("a checkpoint's work is marked, follows later pushes, and hides nothing when it is nonsense", async () => {
  const { task, paths, checkpoint } = await startReview(world);
  await checkpoint({ draft: "draft\n", ".git/config": "[core]\n" });
  expect(await paths()).toEqual(["draft*"]);
  await task.work("app", `echo new > pushed; ${COMMIT}`);
  expect(await paths()).toEqual(["draft*", "pushed"]);
  await task.work("app", `echo final > draft; ${COMMIT}`);
  expect(await paths()).toEqual(["draft", "pushed"]);
  await checkpoint({ junk: "junk" }, { pack: { size: 4, chunks: [hashOf("junk")] } });
  expect(await paths()).toEqual(["draft", "pushed"]);
});

test("line comments go as one message, and the next review shows only what the agent changed since", async () => {
  const { project, task, changes, messages, stage, listed, paths, diff, checkpoint } = await startReview(world);
  await task.work("app", `echo one > first; ${COMMIT}`);
  await checkpoint({ draft: "draft\n" });
  const comment = { repository: "app", path: "first", side: "new" as const, line: 1, quote: "one", text: "$ fix" };
  await changes.comment(task.id, { seen: { app: (await listed()).to }, comments: [comment] });
  expect(await stage()).toBe("implementing");
  expect(await messages()).toMatchObject([
    { mode: "queue", text: "One comment on the changes:\n\n**1.** `first` in app, line 1\n\n> one\n\n$ fix" },
  ]);
  expect(await changes.list(task.id, "review")).toMatchObject({ reviewed: true, repositories: [{ files: [] }] });

  for (let count = 0; count < 6; count++) {
    await checkpoint({ draft: `${count}\n` });
    await listed();
  }
  await project.outside("app", `echo theirs > theirs; ${COMMIT}`);
  await task.work("app", `git fetch -q; git merge -q origin/main; echo two >> first; echo draft > draft; ${COMMIT}`);
  await checkpoint({});
  expect(await paths("review")).toEqual(["first"]);
  expect(await diff("review")).toMatch(/\n one\n\+two\n$/);
  expect(await paths("base")).toEqual(["draft", "first"]);
});

test("uncommitted work is counted since the last review too, though it is not listed there", async () => {
  const { task, changes, listed, checkpoint } = await startReview(world);
  await checkpoint({ draft: "draft\n" });
  const comments = [{ repository: "app", path: "draft", side: "new", line: 1, quote: "draft", text: "Why?" }] as const;
  await changes.comment(task.id, { seen: { app: (await listed()).to }, comments: [...comments] });
  expect(await listed("review")).toMatchObject({ files: [], uncommitted: 1 });
});

test("a CRLF file from before `* text eol=lf` shows no change, while an edit is converted as git would", async () => {
  const { paths, diff, checkpoint } = await startReview(world, undefined, async (project) => {
    const old = `printf 'a\\r\\n' | tee 'dos "é"' > edited; git add -A; git commit -qm Old`;
    await project.outside(
      "app",
      `${old}; echo '* text eol=lf' > .gitattributes; git add .gitattributes; git commit -qm Rule; git push -q origin HEAD`,
    );
  });
  const name = Buffer.from('dos "é"').toString("latin1");
  await checkpoint({ [name]: "a\r\n", edited: "a\r\n" });
  expect(await paths()).toEqual([]);
  await checkpoint({ [name]: "a\r\n", edited: "b\r\n" });
  expect(await paths()).toEqual(["edited*"]);
  expect(await diff()).toMatch(/\n\+b\n$/);
});

test("many uncommitted files cost one pack, and not an object file each", async () => {
  const { task, diff, checkpoint } = await startReview(world);
  await checkpoint(Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`many/${index}`, `text ${index}\n`])));
  expect(new Set((await diff()).match(/^\+text \d+$/gm)).size).toBe(300);
  const stored = await readdir(world.checkpoints.snapshotsOf(task.id), { recursive: true });
  expect(stored.filter((path) => path.endsWith(".pack"))).toHaveLength(1);
  expect(stored.length).toBeLessThan(20);
});

test("the base branch's attributes cannot hide a file's change from the review", async () => {
  const { task, diff } = await startReview(world, { app: "echo '* -diff' > .gitattributes; echo a > file" });
  await task.work("app", `echo hidden >> file; ${COMMIT}`);
  expect(await diff()).toContain("\n+hidden\n");
});
