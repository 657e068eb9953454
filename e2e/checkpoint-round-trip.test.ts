// Both halves of checkpoints against each other, with real git and Postgres and no container.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { checkpointLimits } from "@deskhand/protocol/link";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { type CheckpointerOptions, createCheckpointer } from "../desktop-image/src/worker/checkpoints/checkpointer.ts";
import { createChanges } from "../orchestrator/src/features/changes/changes.ts";
import { workflowOf } from "../orchestrator/src/features/changes/testing/workflow.ts";
import {
  author,
  createWorld,
  hashOf,
  shell,
  type TestProject,
  type TestTask,
  type World,
} from "../orchestrator/src/services/checkpoints/testing/world.ts";
import { startDesk } from "./testing/desk.ts";

let world: World;
let project: TestProject;
beforeAll(async () => {
  world = await createWorld();
  vi.stubEnv("HOME", world.folder);
  project = await world.addProject({
    app: `mkdir dir; for name in a b c dir/d; do seq 5 > $name; done; ln -s a link
          printf 'ignored*\\n' > .gitignore; printf '*.crlf text eol=crlf\\n' > .gitattributes`,
  });
});
afterAll(() => world.close());

const startSandbox = (task: TestTask, of = project, options: Partial<CheckpointerOptions> = {}) =>
  startDesk(world, task, of, options);

const FILES = `find . -name .git -prune -o -name 'ignored*' -prune -o -type l -printf '%p -> %l\\n' -o \\
  -type f -exec sh -c 'for f; do echo "$f $(test -x "$f" && echo x) $(cksum < "$f")"; done' sh {} + | LC_ALL=C sort | cat -v`;
const STATE = `export GIT_OPTIONAL_LOCKS=0; git status --porcelain=v2 --untracked-files=all; git ls-files --stage
  git symbolic-ref -q HEAD || true; git rev-parse -q --verify HEAD || true; git for-each-ref refs/heads refs/tags refs/notes; git stash list
  ls .git | grep -E '^(MERGE|CHERRY_PICK)_HEAD|^rebase' || true; ${FILES}`;

/** Does the work, loses the volume, and checks that a new sandbox is the same. */
async function roundTrip(script: string, of = project, state = STATE) {
  const task = await of.addTask();
  const first = await startSandbox(task, of);
  await first.run(script);
  await first.save();
  const before = await first.run(state);
  const second = await startSandbox(task, of);
  expect(await second.run(state)).toBe(before);
  expect([...first.notices, ...second.notices]).toEqual([]);
  return { task, first, second };
}

const savesOf = (task: TestTask) =>
  world.published.filter((change) => change.type === "changed" && change.id === task.id).length;

test("any state of a repository comes back", async () => {
  const name = fc.constantFrom(
    "a",
    "b",
    "dir",
    "dir/d",
    "dir/e/f",
    "link",
    "' -x *'",
    "$'new\\nline'",
    "$'caf\\xe9'",
    "日本",
  );
  const place = (path: string) =>
    `{ mkdir -p "$(dirname -- ${path})" || { rm -f dir; mkdir -p dir/e; }; rm -rf -- ${path}; }`;
  const step = fc.oneof(
    { weight: 4, arbitrary: fc.tuple(name, fc.nat(9)).map(([path, n]) => `${place(path)}; seq ${n} > ${path}`) },
    name.map((path) => `${place(path)}; ln -s -- nowhere ${path}`),
    name.map((path) => `rm -rf -- ${path}`),
    name.map((path) => `chmod +x -- ${path}`),
    fc.tuple(fc.constantFrom("add", "add -N", "rm -r --cached"), name).map(([verb, path]) => `git ${verb} -- ${path}`),
    { weight: 2, arbitrary: fc.constantFrom("git add -A", "git commit -m Staged", "git add -A; git commit -m All") },
    fc.constantFrom(
      "git stash -u",
      "git checkout -b side",
      "git checkout main",
      "git checkout --detach",
      "git checkout -",
    ),
    fc.constantFrom("git tag -f light", "git tag -fam Note heavy", "git notes add -fm Note", "git tag -d light"),
    fc.constantFrom("git merge side", "git rebase main", "git reset HEAD~", "git commit --amend -m Again", "git push"),
  );
  const rounds = fc.array(fc.array(step, { minLength: 3, maxLength: 10 }), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(rounds, async (scripts) => {
      const task = await project.addTask();
      const first = await startSandbox(task);
      for (const steps of scripts) {
        await first.run(`set +e; exec >/dev/null 2>&1\n${steps.join("\n")}\ntrue`);
        await first.save();
      }
      const second = await startSandbox(task);
      expect(await second.run(STATE)).toBe(await first.run(STATE));
      await second.run("git fsck --connectivity-only --no-dangling");
    }),
    { seed: 20_260_114, numRuns: Number(process.env.DESKHAND_PROPERTY_RUNS ?? 15), endOnFailure: true },
  );
}, 600_000);

const DIVERGE =
  "git checkout -qb side; echo side > a; git commit -qam Side; git checkout -q -; echo ours > a; git commit -qam Ours";

test("a merge in conflict can be finished after a restore", async () => {
  const { second } = await roundTrip(`${DIVERGE}; git merge side || git branch -D side`);
  expect(
    await second.run("git checkout -q --theirs a; git commit -qam Merged; cat a; git log -1 --format=%p | wc -w"),
  ).toBe("side\n2");
});

test("so can a rebase, with an older stash still there", async () => {
  const stashes = "echo 1 > b; git stash -q; echo 2 > b; git stash -q";
  const { second, task } = await roundTrip(
    `${stashes}; ${DIVERGE}; echo c > c; git commit -qam More; git rebase side || true`,
  );
  await second.run("echo both > a; git add a; git rebase --continue; git stash pop -q stash@{1}");
  expect(await second.run("git branch --show-current; cat a b c")).toBe(`${task.branch}\nboth\n1\nc`);
});

test("saving writes nothing in git's folder and runs no hook, even while the index is locked", async () => {
  const sandbox = await startSandbox(await project.addTask());
  await sandbox.run(`echo new > a; git commit -qam New; echo staged > b; git add b; touch c; touch .git/index.lock
    for hook in post-index-change reference-transaction fsmonitor; do
      printf '#!/bin/sh\\ntouch .git/hook-ran\\n' > .git/hooks/$hook; chmod +x .git/hooks/$hook
    done; git config core.fsmonitor .git/hooks/fsmonitor`);
  const listing = "find .git -type f -printf '%p %s %T@ %i\\n' | sort";
  const before = await sandbox.run(listing);
  await sandbox.save();
  expect(await sandbox.run(listing)).toBe(before);
});

test("bytes come back as they were, whatever git would make of them, and ignored files do not", async () => {
  const { second } = await roundTrip(
    `printf 'one\\r\\ntwo\\n' > mixed.crlf; git add mixed.crlf 2>/dev/null
    git config filter.rot.clean 'tr a-z n-za-m'; git config filter.rot.smudge 'tr a-z n-za-m'
    echo '*.rot filter=rot' >> .gitattributes; echo kept > x.rot; git add x.rot; git commit -qm Rot x.rot .gitattributes
    echo loose > y.rot; git update-index --assume-unchanged c; head -c 2500000 /dev/urandom > big; : > empty; echo hidden > c; echo no > ignored.log`,
    project,
    FILES,
  );
  expect(await second.run("cat x.rot c; ls ignored* 2>/dev/null || true")).toBe("kept\nhidden");
});

test("an empty repository keeps its staged files, and then its first commit", async () => {
  const empty = await world.addProject({ app: "" });
  const { task, second } = await roundTrip("echo a > a; git add a; echo b > b", empty);
  await second.run("git commit -qm First");
  await second.save();
  await empty.outside("app", "echo z > z; git add z; git commit -qm Other; git push -q origin main");
  expect(await (await startSandbox(task, empty)).run("git log --format=%s; ls")).toBe("First\na\nb");
});

test("nested repositories, the plan, the folders and the agent's state come back", async () => {
  const nest = (path: string) =>
    `git init -q ${path}; (cd ${path}; echo 'ignored*' > .gitignore; git add -A; git commit -qm Inner; echo x > loose; echo x > ignored)`;
  const inner = ["inner", "added", "../stray", "~/scratch/clone"];
  const { second } = await roundTrip(
    `${inner.map(nest).join("\n")}; git add added 2>/dev/null; git commit -qm Added
     mkdir -p ~/{inputs,outputs/empty,.local/share/agent}; echo plan > "$(echo ~/specs/design/tasks/*)/design.md"
     for folder in inputs outputs scratch .local/share/agent; do echo $folder > ~/$folder/file; done; mkfifo ~/scratch/pipe`,
    project,
    `${STATE}; for inner in ${inner.join(" ")}; do (cd "$inner"; ${STATE}); done
     ls -d ~/outputs/empty >/dev/null; cat ~/{inputs,outputs,scratch,.local/share/agent}/file ~/specs/design/tasks/*/*`,
  );
  expect(await second.run("find ~/repos ~/scratch -name ignored")).toBe("");
});

test("a submodule's commits and changes come back, and so does one that the agent added", async () => {
  const of = await world.addProject({ app: "echo app > app", lib: "echo lib > lib" });
  const add = "git -c protocol.file.allow=always submodule -q add";
  await of.outside("app", `${add} ../lib.git vendor/lib; git commit -qm Lib; git push -q origin main`);
  await roundTrip(
    `(cd vendor/lib; echo more >> lib; git commit -qam More; echo staged > new; git add new; echo loose >> lib); git add vendor/lib
     git init -q ~/other; git -C ~/other commit -q --allow-empty -m Other; ${add} ~/other other; rm -rf ~/other; echo x > other/x`,
    of,
    `${STATE}; for inner in vendor/lib other; do (cd $inner; ${STATE.replace("ls .git", "true")}); done`,
  );
});

test("LFS files that were never pushed come back", async () => {
  const of = await world.addProject({ app: "echo '*.bin filter=lfs -text' > .gitattributes" });
  const { second } = await roundTrip(
    `echo committed > a.bin; git add a.bin; git commit -qm Large; echo staged > b.bin; git add b.bin; echo later > b.bin`,
    of,
  );
  expect(await second.run("git show HEAD:a.bin | head -c 7; git checkout -q b.bin; echo; cat a.bin b.bin")).toBe(
    "version\ncommitted\nstaged",
  );
});

test("a database is whole however busy its writer is", async () => {
  const task = await project.addTask();
  const first = await startSandbox(task);
  const database = ".local/share/agent/agent.db";
  const rows = "create table t as select value id, 0 n, randomblob(9000) pad from generate_series(0, 499)";
  await first.run(`mkdir -p ~/.local/share/agent; sqlite3 ~/${database} 'pragma journal_mode=wal; ${rows}'`);
  const writer = spawn("sqlite3", ["-cmd", "pragma synchronous=off", join(first.home, database)], {
    stdio: ["pipe", "ignore", "inherit"],
  });
  const exited = once(writer, "exit");
  const add = (amount: number, id: number) =>
    `update t set n = n + ${amount}, pad = randomblob(9000) where id = ${id % 500};`;
  let count = 0;
  const feed = setInterval(() => writer.stdin.write(`begin; ${add(1, ++count)} ${add(-1, count + 250)} commit;\n`), 5);
  try {
    await expect.poll(() => first.run(`test -s ~/${database}-wal && echo written`)).toBe("written");
    for (let round = 0; round < 3; round++) {
      await first.save();
      const check = `sqlite3 ~/${database} 'pragma integrity_check; select sum(n) from t'`;
      expect(await (await startSandbox(task)).run(check)).toBe("ok\n0");
    }
  } finally {
    clearInterval(feed);
    writer.stdin.end();
    await exited;
  }
});

test("nothing is sent when nothing changed, even after a wake; a change is saved unasked", async () => {
  const task = await project.addTask();
  const sandbox = await startSandbox(task, project, { intervalMs: 50 });
  await sandbox.run("echo new > a; git commit -qam New; echo loose > b");
  await Promise.all([sandbox.save(), sandbox.save(), sandbox.save()]);
  await sandbox.woken().save();
  expect(savesOf(task)).toBe(1);
  const stop = sandbox.watch();
  await sandbox.run("echo later > ~/b; mv ~/b b");
  await expect
    .poll(() => savesOf(task))
    .toBe(2)
    .finally(stop);
});

test("what is too large is named once, and the rest is saved", async () => {
  const task = await project.addTask();
  const limits = { ...checkpointLimits, fileBytes: 100_000, totalBytes: 150_000 };
  const first = await startSandbox(task, project, { limits });
  await first.run("truncate -s 200K video.mp4; truncate -s 90K ~/scratch/one; truncate -s 80K ~/scratch/two");
  await first.save();
  await first.run("echo more > b");
  await first.woken().save();
  expect(first.notices).toEqual([
    expect.stringMatching(/~\/repos\/app\/video.mp4 \(it is over.*~\/scratch\/one \(a checkpoint holds/),
  ]);
  expect(await (await startSandbox(task)).run("cat b; ls ~/scratch")).toBe("more\ntwo");
});

test("commits pushed after the last checkpoint are kept, with the saved work over them", async () => {
  const task = await project.addTask();
  const first = await startSandbox(task);
  await first.run("echo draft > a; echo same > b; echo loose > c");
  await first.save();
  await first.run("echo final > a; git commit -qm Pushed a b; git push -q");
  const second = await startSandbox(task);
  expect(await second.run("git log -1 --format=%s; git status --short; cat a ~/scratch/recovered/repos/app/*")).toBe(
    "Pushed\n M c\nfinal\ndraft",
  );
  expect(second.notices).toEqual([expect.stringContaining("newer commits")]);
});

test("work that rests on a branch since force-pushed, or on a commit that the mirror never had, comes back", async () => {
  const of = await world.addProject({ app: "echo a > a" });
  await of.outside("app", "git commit -q --allow-empty -m Doomed; git push -q origin HEAD:side");
  const task = await of.addTask();
  const first = await startSandbox(task, of);
  await first.run(
    `git branch mine origin/side; git commit -q --allow-empty -m Foreign; git update-ref refs/remotes/origin/fake HEAD`,
  );
  await first.save();
  await of.outside("app", "git push -qf origin HEAD~:side");
  await shell(world.git.mirrorPath(of.repositories[0]?.id ?? ""), "git gc -q --prune=now");
  expect(await (await startSandbox(task, of)).run(STATE)).toBe(await first.run(STATE));
});

test("a person's later edit of the plan wins, and the agent's unpushed part of it is kept", async () => {
  const task = await project.addTask();
  const first = await startSandbox(task);
  const plan = `~/specs/${task.planFolder}`;
  await first.run(`for name in design requirements tasks; do echo first > ${plan}/$name.md; done`);
  await first.publish();
  await first.run(`echo agent | tee ${plan}/{tasks,requirements}.md`);
  await first.save();
  const files = Object.fromEntries(
    ["design", "requirements"].map((name) => [`${task.planFolder}/${name}.md`, "person\n"]),
  );
  for (const repository of project.repositories) await world.git.commitSpecs(repository, { files, message: "Edit" });
  const second = await startSandbox(task);
  expect(await second.run(`cat ${plan}/* ~/scratch/recovered/plan/*`)).toBe("person\nperson\nagent\nagent");
});

test("a volume whose restore failed cannot replace the checkpoint", async () => {
  const task = await project.addTask();
  const first = await startSandbox(task);
  await first.run("echo precious > a");
  await first.save();
  const store = world.checkpoints.storeOf(task.id);
  const saved = await store.latest();
  await world.shelves.of(task.id).remove(`chunks/${hashOf("precious\n")}`);

  const home = await world.newFolder();
  await expect(startSandbox(task, project, { home })).rejects.toThrow();
  const assignment = { ...task, repositories: project.repositories };
  const broken = createCheckpointer({ assignment, home, stateFolders: () => [], emit() {}, storeUrl: task.storeUrl });
  await expect(broken.save()).rejects.toThrow("has not been restored");
  expect(await store.latest()).toEqual(saved);

  // The sandbox that still has the file sends it again.
  await first.run("echo more > b");
  await first.save();
  expect(await (await startSandbox(task)).run("cat a")).toBe("precious");
});

test("the diff shows a sandbox's unpushed commits and loose files, as git would add them", async () => {
  const of = await world.addProject({
    app: "seq 9 > a; seq 3 > b.crlf; seq 4 > gone; echo '*.crlf text eol=crlf' > .gitattributes",
  });
  const task = await of.addTask();
  const sandbox = await startSandbox(task, of);
  await sandbox.run(`echo x > pushed; git add pushed; git commit -qm Pushed; git push -q; git mv a moved; git commit -qm Moved
    printf '4\\r\\n' >> b.crlf; rm gone; ln -s moved link; echo x > $'caf\\xe9'`);
  await sandbox.save();
  const { workflow } = workflowOf(world.db, task.id);
  const changes = createChanges({ ...world, workflow, author: async () => author });
  const [listed] = (await changes.list(task.id, "base")).repositories;
  if (!listed) throw new Error("No repository is listed");
  expect(
    listed.files.map((file) => [file.path, file.status, file.additions, file.deletions, file.uncommitted]),
  ).toEqual([
    ["b.crlf", "modified", 1, 0, true],
    ["caf\uFFFD", "added", 1, 0, true],
    ["gone", "deleted", 0, 4, true],
    ["link", "added", 1, 0, true],
    ["moved", "renamed", 0, 0, true],
    ["pushed", "added", 1, 0, false],
  ]);
  expect((await changes.patches(task.id, listed)).map(({ patch }) => patch.split("\n").at(-2))).toEqual([
    "+4",
    "+x",
    "-4",
    "\\ No newline at end of file",
    "rename to moved",
    "+x",
  ]);
  expect(await world.git.resolve({ id: of.repositories[0]?.id ?? "" }, listed.to)).toBeNull();
});
