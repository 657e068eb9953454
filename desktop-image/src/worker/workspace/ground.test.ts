import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { BRANCH, commit, repository, setUp } from "./testing/volume.ts";

const NO_TASK = { branch: null, planFolder: null };
const SEED = "echo hello > README.md; echo old > old; echo same > same; echo deps > .gitignore";

/** All that a task could tell of how its checkouts came to be. */
const DESCRIBE = `for folder in . ~/specs; do (cd $folder
  git for-each-ref --format='%(refname) %(objectname) %(symref)'; git status --short --branch
  git config --local --list | sort; git ls-files --stage; git stash list); done
  cat .git/deskhand-cloned-refs; git submodule status; grep -r . --exclude-dir=.git --exclude-dir=deps | sort`;

const changes: Record<string, { outside: string; task?: Parameters<ReturnType<typeof setUp>["open"]>[0] }> = {
  "nothing has changed": { outside: "true" },
  "branches, tags and plans have come and gone": {
    outside: `git rm old; ${commit("new")}; git tag -f v1; git tag -a v2 -m Two; git push -f --tags origin trunk :gone :v0
      git push origin HEAD:refs/heads/gone/further; git checkout --orphan helix-specs; ${commit("plan")}; git push origin HEAD`,
  },
  "the base was rewritten": { outside: "echo other > old; git commit -a --amend -m Again; git push -f" },
  "the task pins another base": {
    outside: `${commit("fix")}; git push origin HEAD:release`,
    task: { repositories: [{ ...repository("shop"), baseBranch: "release" }] },
  },
  "the task has pushed, and someone after it": {
    outside: `${commit("mine")}; git push origin HEAD:refs/work/${BRANCH}; ${commit("theirs")}; git push origin HEAD:${BRANCH}`,
  },
  "the default branch is in the working branch's way": { outside: "true", task: { branch: "trunk/work" } },
  "the task stays on the base": { outside: `${commit("new")}; git push`, task: NO_TASK },
};

test.each(Object.entries(changes))("moved checkouts are as fresh clones when %s", async (_, { outside, task }) => {
  const volume = setUp(SEED);
  volume.outside("cd shop; git tag v0; git tag v1; git push --tags origin HEAD:gone");
  await volume.open(NO_TASK).ground();
  volume.agent("mkdir deps; echo kept > deps/a; echo x > old; git stash; git branch feature; git tag mine");
  const written = () => statSync(join(volume.home, "repos/shop/same")).mtimeMs;
  // As after unpacking, the index no longer knows the file.
  volume.agent("cp -p same copy; mv copy same");
  const before = written();
  volume.outside(`cd shop; ${outside}`);

  await volume.start(task);
  const fresh = volume.another();
  await fresh.start(task);
  expect(volume.agent(DESCRIBE)).toBe(fresh.agent(DESCRIBE));
  expect(volume.agent("cat deps/a")).toBe("kept");
  expect(written()).toBe(before);
  expect(volume.notices).toEqual([]);
});

test("a task restores its checkpoint on the ground, once, and gets its own files and repositories", async () => {
  const { home, open, agent } = setUp(SEED);
  const file = (path: string) => ({ path, content: path });
  const repositories = [repository("shop"), repository("lib")];
  await open({ ...NO_TASK, repositories, files: [file(".env"), file(".former")] }).ground();
  const restore = vi.fn(async () => void agent("echo draft > draft"));
  await open({ files: [file(".env")] }).prepare(restore);
  await open({ files: [file(".env")] }).prepare(restore);
  expect(restore).toHaveBeenCalledOnce();
  expect(agent("ls -A | grep -v git | xargs")).toBe(".env README.md draft old same");
  expect(readdirSync(join(home, "repos"))).toEqual(["shop"]);
});

test("ground that cannot be moved, or whose move was cut off, gives way to fresh clones", async () => {
  const broken = setUp(SEED);
  await broken.open(NO_TASK).ground();
  broken.agent("echo nonsense > .git/index");
  await broken.start();
  expect(broken.agent("git status --short --branch")).toMatch(new RegExp(`^## ${BRANCH}.*$`));
  expect(broken.notices).toEqual([expect.stringContaining("~/repos/shop could not be used")]);

  const cut = broken.another();
  await cut.open(NO_TASK).ground();
  const cutShort = async () => {
    cut.agent("echo half > half");
    throw new Error("Killed");
  };
  await expect(cut.open().prepare(cutShort)).rejects.toThrow("Killed");
  const [restore, unpack] = [vi.fn(async () => {}), vi.fn(async () => {})];
  await cut.open().prepare(restore, unpack);
  expect(existsSync(join(cut.home, "repos/shop/half"))).toBe(false);
  expect([restore.mock.calls.length, unpack.mock.calls.length]).toEqual([1, 1]);
});

test("a submodule moves on even when a build left a file where it now has one", async () => {
  const { home, open, start, outside, agent, notices } = setUp(SEED);
  const pin =
    "git update-index --add --cacheinfo 160000,$(git -C ../lib rev-parse HEAD),lib; git commit -m Pin; git push";
  outside(`mkdir shop.git/modules; ln -s ../../lib.git shop.git/modules/${Buffer.from("lib").toString("hex")}
    git config -f ${home}/.gitconfig protocol.file.allow always
    cd shop; printf '[submodule "lib"]\\npath = lib\\nurl = ../lib\\n' > .gitmodules; git add -A; ${pin}`);
  await open(NO_TASK).ground();
  agent("cat lib/same; echo built > lib/made");
  outside(`cd lib; ${commit("made")}; git push; cd ../shop; ${pin}`);
  await start();
  expect(notices).toEqual([]);
  expect(agent("cat lib/made lib/same; git status --short")).toBe("made\nsame");
});

test.each(["moved", "cloned"])("a %s checkout stands on a given commit, which no branch leads to", async (how) => {
  const volume = setUp(SEED);
  if (how === "moved") await volume.open(NO_TASK).ground();
  volume.served("config uploadpack.allowAnySHA1InWant true");
  const wanted = volume.outside(`cd shop; (${commit("new")}; git push origin HEAD:gone; git push origin :gone) >&2
    git rev-parse HEAD`);

  await volume.start({ ...NO_TASK, repositories: [{ ...repository("shop"), commit: wanted }] });
  expect(volume.agent("git rev-parse HEAD; git status --short; git branch --show-current; cat new")).toBe(
    `${wanted}\nnew`,
  );
  expect(volume.notices).toEqual([]);
});
