import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { BRANCH, commit, PLAN, repository, setUp } from "./testing/volume.ts";

test("a volume is cloned and restored once, and again only if that was cut short", async () => {
  const { home, open, agent } = setUp();
  const cutShort = async () => {
    agent("echo half > half");
    throw new Error("Killed");
  };
  await expect(open().prepare(cutShort)).rejects.toThrow("Killed");
  expect(await open().publish()).toEqual({ changed: false });

  const restore = vi.fn(async () => void agent("echo draft > draft"));
  await open().prepare(restore);
  expect(agent("git status --short --branch")).toMatch(new RegExp(`^## ${BRANCH}.*\n\\?\\? draft$`));

  agent("touch .git/index.lock .git/refs/heads/trunk.lock");
  await open({ repositories: [repository("shop"), repository("lib")] }).prepare(restore);
  expect(readdirSync(join(home, "repos"))).toEqual(["lib", "shop"]);
  expect(agent(`${commit("a")} -q; git log -1 --format=%an`)).toBe('Ada "A" O\\Neil');

  rmSync(join(home, ".deskhand"), { recursive: true });
  await open().prepare(restore);
  expect(agent("cat draft")).toBe("draft");
  expect(restore).toHaveBeenCalledOnce();
});

test("a task with no repository works in scratch, with the project's files", async () => {
  const { home, start } = setUp();
  const workspace = await start({
    repositories: [],
    branch: null,
    planFolder: null,
    files: [{ path: ".env", content: "A=1" }],
  });
  expect(workspace.directory).toBe(join(home, "scratch"));
  expect(readFileSync(join(home, "scratch/.env"), "utf8")).toBe("A=1");
  expect(await workspace.beforeTurn()).toEqual([]);
  expect(await workspace.publish()).toEqual({ changed: false });
});

test("the project's files stay out of git and inside the checkout", async () => {
  const { root, start, agent, notices } = setUp("echo hello > README.md; ln -s ../../.. up");
  const paths = [
    ".env",
    "conf/[a] *.json",
    "README.md",
    "../out",
    join(root, "absolute"),
    "up/escaped",
    ".git/hooks/x",
  ];
  const workspace = await start({ files: paths.map((path) => ({ path, content: "secret" })) });
  expect(agent("cat .env conf/* README.md")).toBe("secretsecrethello");
  expect(await workspace.publish()).toEqual({ changed: false });
  expect(notices).toEqual(paths.slice(2).map((path) => expect.stringContaining(`"${path}" was not written`)));
  expect(["absolute", "escaped", "home/repos/out"].filter((path) => existsSync(join(root, path)))).toEqual([]);

  agent("ln -sf README.md .env");
  await start({ files: [{ path: ".env", content: "newer" }] });
  expect(agent("cat .env README.md; ls conf")).toBe("newerhello");
});

test("what was committed is pushed, whatever the repository's hooks and remotes say", async () => {
  const { start, agent, served, notices } = setUp();
  const workspace = await start();
  expect(await workspace.publish()).toEqual({ changed: false });
  expect(served("branch --list")).toBe("* trunk");

  agent("echo draft > draft");
  expect(await workspace.publish()).toEqual({ changed: true });
  agent(`${commit("a")}; printf '#!/bin/sh\\nexit 1' > .git/hooks/pre-push; chmod +x .git/hooks/pre-push`);
  agent("git remote set-url origin /nowhere");
  expect(await workspace.publish()).toEqual({ changed: true });
  agent("git commit --amend -m Amended");
  await workspace.publish();
  expect(served(`log --format=%s ${BRANCH}`)).toBe("Amended\nBegin");

  agent("git reset --hard HEAD~1");
  expect(await workspace.beforeTurn()).toEqual([]);
  expect(await workspace.publish()).toEqual({ changed: false });
  expect(served(`log --format=%s ${BRANCH}`)).toBe("Begin");
  expect(notices).toEqual([]);
});

test("commits made on another branch, or on none, go to the working branch unless they part from it", async () => {
  const { start, agent, served, notices } = setUp();
  const workspace = await start();
  agent(`git switch -c my-fix; ${commit("a")}`);
  await workspace.publish();
  agent(`git switch --detach; ${commit("b")}`);
  await workspace.publish();
  expect(served(`log --format=%s ${BRANCH}`)).toBe("b\na\nBegin");

  agent(`git switch trunk; ${commit("c")}`);
  expect(await workspace.publish()).toEqual({ changed: true });
  expect(served(`log --format=%s ${BRANCH}`)).toBe("b\na\nBegin");
  expect(notices.at(-1)).toContain("The commits on trunk in ~/repos/shop have parted");
  expect(await workspace.beforeTurn()).toEqual([expect.stringContaining(`is not on ${BRANCH}`)]);
});

test("someone else's commits are taken in, or the agent is told to", async () => {
  const { start, agent, person, served } = setUp();
  const workspace = await start();
  agent(`${commit("a")}; git push`);
  person(BRANCH, "echo > theirs");
  agent("git fetch");
  await workspace.publish();
  expect(served(`log -1 --format=%an ${BRANCH}`)).toBe("Pat");
  expect(await workspace.beforeTurn()).toEqual([expect.stringMatching(/They are now in \/.*\/repos\/shop/)]);

  person(BRANCH, "echo > more");
  agent(commit("b"));
  expect(await workspace.beforeTurn()).toEqual([expect.stringContaining("git pull")]);
  expect(agent("git pull -q; git push -q; ls")).toBe("README.md\na\nb\nmore\ntheirs");
});

test("the plan is pushed, and a person's edits are merged into it, winning a clash", async () => {
  const { start, planner, person, served, notices } = setUp();
  const workspace = await start();
  planner("seq 9 > design.md; echo r > requirements.md; echo t > tasks.md");
  expect(await workspace.publish()).toEqual({ changed: false });
  expect(served("rev-list --count helix-specs")).toBe("1");
  expect(await workspace.beforeTurn()).toEqual([]);

  person("helix-specs", `cd ${PLAN}; perl -pi -e s/1/person/ design.md`);
  planner("perl -pi -e 's/1/agent/; s/9/nine/' design.md");
  await workspace.publish();
  expect(served(`show helix-specs:${PLAN}/design.md`)).toMatch(/^person\n.*nine$/s);
  expect(await workspace.beforeTurn()).toEqual([expect.stringContaining("edited the plan (design.md)")]);

  person("helix-specs", `rm ${PLAN}/tasks.md; echo edited > ${PLAN}/requirements.md`);
  planner("echo ticked > tasks.md");
  await workspace.beforeTurn();
  expect(planner("cat requirements.md tasks.md")).toBe("edited\nticked");
  await workspace.publish();
  expect(served(`show helix-specs:${PLAN}/tasks.md`)).toBe("ticked");
  expect(notices).toEqual([]);
});

test("changes outside the plan folder are set aside, and do not block the plan", async () => {
  const { start, planner, served, notices } = setUp();
  const workspace = await start();
  planner("echo d > design.md; cd ~/specs; mkdir .helix; echo mine > .helix/startup.sh; git add -A; git commit -m All");
  await workspace.publish();
  expect(served("ls-tree -r --name-only helix-specs")).toBe(`${PLAN}/design.md`);
  expect(notices).toEqual([expect.stringMatching(/git stash.*\.helix\/startup\.sh/)]);
  expect(planner("git show stash^3:.helix/startup.sh")).toBe("mine");
});

test("a refusal or a broken checkout is a notice, and the rest is still pushed", async () => {
  const { root, home, start, agent, planner, served, notices } = setUp();
  const workspace = await start({ repositories: [repository("shop"), repository("lib")] });
  writeFileSync(join(root, "shop.git/hooks/update"), "#!/bin/sh\n[ $1 = refs/heads/helix-specs ]", { mode: 0o755 });
  writeFileSync(join(home, "repos/lib/.git/HEAD"), "garbled");
  agent(commit("a"));
  planner("echo d > design.md");
  await workspace.publish();
  expect(served(`show helix-specs:${PLAN}/design.md`)).toBe("d");
  expect(notices.toSorted()).toEqual([
    expect.stringContaining("Git failed in ~/repos/lib"),
    expect.stringContaining("The commits in ~/repos/shop were not pushed"),
  ]);
});

test("with no working branch, it stays on the base branch and pushes nothing", async () => {
  const { start, agent, served } = setUp();
  served("branch release=1 trunk");
  const repositories = [{ ...repository("shop"), baseBranch: "release=1" }];
  const workspace = await start({ repositories, branch: null, planFolder: null });
  expect(agent(`git pull -q; ${commit("a")} -q; git branch --show-current`)).toBe("release=1");
  expect(await workspace.publish()).toEqual({ changed: true });
  expect(served("rev-list --count --all")).toBe("1");
});

test("a submodule that the base branch gains is fetched through the git service once the agent merges it in", async () => {
  const { root, start, agent, person } = setUp();
  const workspace = await start();
  const served = join(root, "shop.git/modules", Buffer.from("lib").toString("hex"));
  agent(`git clone --bare ${root}/lib.git ${served}`);
  const declare = "git config -f .gitmodules submodule.lib";
  person("trunk", `git clone ../lib.git lib; ${declare}.path lib; ${declare}.url ../only-the-server-knows.git`);
  await workspace.beforeTurn();
  agent("git merge origin/trunk; git -c protocol.file.allow=always submodule update --init");
  expect(agent("cat lib/README.md")).toBe("hello");
});

test("a clone outlasts a server that fails for a moment", async () => {
  const { root, open, served, agent } = setUp();
  served("update-server-info");
  let failures = 3;
  const server = createServer(({ url }, response) => {
    const file = join(root, url.split("?")[0]);
    if (failures-- > 0) response.writeHead(500, { "content-type": "text/plain" }).end("The database is starting");
    else if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());

  await open({}, `http://127.0.0.1:${server.address().port}`).prepare(async () => {});
  expect(agent("cat README.md")).toBe("hello");
});

test("a CRLF file from before `* text eol=lf` is no change until someone edits it", async () => {
  const { start, agent } = setUp(
    `printf 'a\\r\\n' | tee 'dos é.txt' > other; git add -A; git commit -m Old; echo '* text eol=lf' > .gitattributes
     git add .gitattributes; git commit -m Rule; git update-index --assume-unchanged other 'dos é.txt'; touch new`,
  );
  const workspace = await start();
  expect(agent("touch other dos*; git diff --name-only | wc -l")).toBe("2");
  expect(await workspace.publish()).toEqual({ changed: false });
  agent("printf 'b\\r\\n' > other");
  expect(await workspace.publish()).toEqual({ changed: true });
});

/** A task with one pushed commit, which the orchestrator has then rebased onto a trunk that changed `README.md`. */
async function rebasedOutside() {
  const world = setUp();
  const workspace = await world.start();
  const old = world.agent(`${commit("mine")} -q; git rev-parse HEAD`);
  await workspace.publish();
  world.person(
    "trunk",
    `echo new > README.md; git commit -am New; git push; git push origin ${old}:refs/replaced/${BRANCH}/${old}
     git cherry-pick ${old}; git push -f origin HEAD:${BRANCH}; git reset --hard HEAD~; touch later`,
  );
  return { ...world, workspace, old, rebased: world.served(`rev-parse ${BRANCH}`) };
}

test("a checkout follows a rebase by the orchestrator, with its uncommitted work", async () => {
  const { workspace, agent, served, rebased } = await rebasedOutside();
  agent("echo edit >> mine; echo staged > staged; git add staged; echo draft > draft");
  expect(await workspace.beforeTurn()).toEqual([]);
  expect(agent("git rev-parse HEAD; git status --short")).toBe(`${rebased}\n M mine\nA  staged\n?? draft`);
  await workspace.publish();
  expect(served(`rev-parse ${BRANCH}`)).toBe(rebased);
});

test("a commit made on the old history is pushed on top of the rebase", async () => {
  const { workspace, agent, served, rebased } = await rebasedOutside();
  agent(commit("more"));
  await workspace.publish();
  expect(served(`log -1 --format='%s %P' ${BRANCH}`)).toBe(`more ${rebased}`);
});

test("work in the way of a rebase is left alone, the rebase is not undone, and the agent is told how to follow", async () => {
  const { workspace, agent, served, old, rebased } = await rebasedOutside();
  agent("echo ours > README.md");
  await workspace.publish();
  expect([served(`rev-parse ${BRANCH}`), agent("git rev-parse HEAD; cat README.md")]).toEqual([
    rebased,
    `${old}\nours`,
  ]);
  const [note] = await workspace.beforeTurn();
  agent(/`(.*)`/.exec(note ?? "")?.[1] ?? "false");
  expect(agent("git rev-parse HEAD; grep -c ours README.md")).toBe(`${rebased}\n1`);
  expect(await workspace.beforeTurn()).toEqual([]);
});
