// What a checkpoint does when not everything fits, or a repository is destroyed. Real git and Postgres, no container.

import { checkpointLimits } from "@deskhand/protocol/link";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { createChanges } from "../orchestrator/src/features/changes/changes.ts";
import { workflowOf } from "../orchestrator/src/features/changes/testing/workflow.ts";
import {
  author,
  createWorld,
  type TestProject,
  type TestTask,
  type World,
} from "../orchestrator/src/services/checkpoints/testing/world.ts";
import { type DeskOptions, startDesk } from "./testing/desk.ts";

let world: World;
let project: TestProject;
beforeAll(async () => {
  world = await createWorld();
  vi.stubEnv("HOME", world.folder);
  project = await world.addProject({ app: "echo a > a; echo b > b; echo 'ignored*' > .gitignore" });
  await project.outside("app", "git tag -am Released v1; git push -q origin v1");
});
afterAll(() => world.close());

const start = (task: TestTask, options?: DeskOptions) => startDesk(world, task, project, options);
const HUNDRED = { limits: { ...checkpointLimits, files: 100 } };
const VENV = "for n in $(seq 21); do mkdir -p .venv/lib/p$n; touch .venv/lib/p$n/{1..5}.py; done";

test("three files come back though a crowd of newer ones does not fit, and the crowd is named as one", async () => {
  const task = await project.addTask();
  const first = await start(task, HUNDRED);
  await first.run(`mkdir src; echo 1 > src/new.py; echo 2 > zebra.md; echo 3 > ~/scratch/notes; ${VENV}`);
  expect(await first.save()).toEqual({
    items: [{ path: "~/repos/app/.venv", reason: expect.stringMatching(/^\d+ files in it: a checkpoint holds/) }],
    more: 0,
  });
  expect(await (await start(task)).run("cat src/new.py zebra.md ~/scratch/notes")).toBe("1\n2\n3");
});

test("what was saved before stays saved when a crowd comes, and new work still finds room after it", async () => {
  const task = await project.addTask();
  const first = await start(task, HUNDRED);
  await first.run("mkdir data; touch data/{1..60}");
  expect(await first.save()).toBeNull();
  await first.run(VENV);
  await first.save();
  await first.run("echo late > late.md");
  await first.save();
  expect(await (await start(task)).run("ls data | wc -l; cat late.md")).toBe("60\nlate");
});

test("past the total size, small files come first, and then the large ones that were saved before", async () => {
  const task = await project.addTask();
  const first = await start(task, { limits: { ...checkpointLimits, fileBytes: 100_000, totalBytes: 150_000 } });
  await first.run("truncate -s 90K model.bin");
  await first.save();
  await first.run("truncate -s 80K newer.bin; echo small > small");
  expect((await first.save())?.items.map(({ path }) => path)).toEqual(["~/repos/app/newer.bin"]);
  await first.run("rm newer.bin");
  expect(await first.save()).toBeNull();
  expect(await (await start(task)).run("git status --short")).toBe("?? model.bin\n?? small");
});

test("a checkpoint lists what it leaves out now, and no longer a file that has come to fit", async () => {
  const task = await project.addTask();
  const first = await start(task, { limits: { ...checkpointLimits, fileBytes: 100_000 } });
  async function omittedAt(size: string) {
    await first.run(`truncate -s ${size} video.mp4`);
    await first.save();
    return (await world.checkpoints.storeOf(task.id).latest())?.omitted;
  }
  const video = ["repos/app/video.mp4"];
  expect([await omittedAt("200K"), await omittedAt("1K"), await omittedAt("200K")]).toEqual([video, [], video]);
  expect(first.notices).toEqual([expect.stringContaining("video.mp4")]);
});

test("tags and notes come back, twice over, and upstream's tags are not copied", async () => {
  const task = await project.addTask();
  const first = await start(task);
  await first.run(`git tag light; git tag -am Candidate rc; git notes add -m Reviewed
    git tag key $(echo key | git hash-object -w --stdin)
    git commit -q --allow-empty -m Dropped; git tag -am Only only; git reset -q --hard HEAD~`);
  await first.save();
  const shown = "git for-each-ref refs/tags refs/notes; git notes show; git show key; git log -1 --format=%s only";
  const second = await start(task);
  await second.run("git gc -q; echo more > b");
  await second.save();
  expect(await (await start(task)).run(shown)).toBe(await first.run(shown));
  const saved = await world.checkpoints.storeOf(task.id).latest();
  expect(saved?.repositories[0]?.refs.map(({ name }) => name)).not.toContain("refs/tags/v1");
});

test("what was left in the home folder comes back, but not packages, caches or the startup script's marks", async () => {
  const task = await project.addTask();
  const startup = { script: '[ -e "$HOME/set-up" ] || npm ci', holdSeconds: 0 };
  const first = await start(task, { startup });
  await first.run("cd; mkdir Downloads venv .npm; touch report.md Downloads/bill.pdf venv/pyvenv.cfg .npm/x set-up");
  expect(await first.save()).toBeNull();
  const listed = await (await start(task)).run("cd; ls -d report.md Downloads/* venv .npm set-up 2>/dev/null || true");
  expect(listed).toBe("Downloads/bill.pdf\nreport.md");
});

const WORK = "echo new > a; git commit -qam Unpushed; echo loose > loose";
const STANDING = "git log -1 --format=%s; git status --short";

test("after rm -rf ~/repos it says so, offers nothing for review, and the next start has the work", async () => {
  const task = await project.addTask();
  const first = await start(task);
  await first.run(WORK);
  await first.save();
  await first.run("rm -rf ~/repos");
  expect(await first.publish()).toEqual({ changed: false });
  expect(await first.save()).toBeNull();
  expect([first.damage, first.notices]).toEqual([
    ["~/repos/app was deleted."],
    [expect.stringContaining("can be restored")],
  ]);

  const woken = await start(task, { home: first.home });
  expect(await woken.run(STANDING)).toBe("Unpushed\n?? loose");
  expect(await woken.beforeTurn()).toEqual([expect.stringContaining("restored from the last checkpoint")]);
  await woken.save();
  expect(await (await start(task)).run(STANDING)).toBe("Unpushed\n?? loose");
});

test("a routine save in the middle of rm -rf does not give up the files that have gone so far", async () => {
  const task = await project.addTask();
  const first = await start(task);
  await first.run(WORK);
  await first.save();
  await first.run("rm loose b; echo seen > seen");
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const stop = first.watch();
  vi.advanceTimersToNextTimer();
  stop();
  vi.useRealTimers();
  const { latest } = world.checkpoints.storeOf(task.id);
  await expect.poll(async () => JSON.stringify(await latest())).toContain('"seen"');
  await first.run("rm -rf ~/repos");
  await first.save();
  expect(await (await start(task)).run(STANDING)).toBe("Unpushed\n?? loose\n?? seen");
});

test("after rm -rf .git the diff has the newer files, and git comes back around them", async () => {
  const task = await project.addTask();
  const files = [{ path: ".env", content: "KEY=1" }];
  const first = await start(task, { files });
  await first.run(WORK);
  await first.save();
  await first.run("rm -rf .git; echo after > b; echo later > later; echo built > ignored.o");
  await first.publish();
  await first.save();
  expect(first.damage).toEqual(["~/repos/app has lost its .git folder."]);

  const changes = createChanges({ ...world, ...workflowOf(world.db, task.id), author: async () => author });
  const [listed] = (await changes.list(task.id, "base")).repositories;
  expect(listed?.files.map(({ path }) => path)).toEqual(["a", "b", "later", "loose"]);
  const standing = "Unpushed\n M b\n?? later\n?? loose";
  expect(await (await start(task, { files })).run(STANDING)).toBe(standing);
  expect(await (await start(task, { files, home: first.home })).run(`${STANDING}; cat ignored.o`)).toBe(
    `${standing}\nbuilt`,
  );
});

test("a new repository in place of the clone replaces no checkpoint, and is kept beside it", async () => {
  const task = await project.addTask();
  const first = await start(task);
  await first.run(WORK);
  await first.save();
  await first.run("rm -rf .git; git init -q; git add -A; git commit -qm Afresh");
  await first.publish();
  expect(first.damage).toEqual(["~/repos/app was made a new repository."]);
  expect((await first.save())?.items.map(({ path }) => path)).toEqual(["~/repos/app/.git"]);
  const woken = await start(task, { home: first.home });
  expect(await woken.run(`${STANDING}; git -C ../app.old-* log --format=%s`)).toBe("Unpushed\n?? loose\nAfresh");
});

test("a plan that was not yet pushed outlives rm -rf ~/specs", async () => {
  const task = await project.addTask();
  const first = await start(task);
  await first.run(`echo draft > ~/specs/${task.planFolder}/design.md`);
  await first.save();
  await first.run("rm -rf ~/specs");
  await first.save();
  expect(await (await start(task, { home: first.home })).run(`cat ~/specs/${task.planFolder}/*`)).toBe("draft");
});

test("the files and commits of a repository that was removed from the project are set aside", async () => {
  const both = await world.addProject({ app: "echo app > app", lib: "echo lib > a" });
  const task = await both.addTask();
  const first = await startDesk(world, task, both);
  await first.run(`cd ../lib; ${WORK}`);
  await first.save();
  const second = await startDesk(world, task, { ...both, repositories: both.repositories.slice(0, 1) });
  const aside = `${second.home}/scratch/recovered/repos/lib`;
  const fetched = `git fetch -q '${aside}.bundle' ${task.branch}; git log -1 --format=%s FETCH_HEAD`;
  expect(await both.unseen("lib", `${fetched}; cat '${aside}/loose'`)).toBe("Unpushed\nloose");
  expect(second.notices).toEqual([expect.stringContaining("1 file(s)"), expect.stringContaining("lib.bundle")]);
});

test("so are those of one that another of the same name has replaced", async () => {
  const task = await project.addTask();
  const first = await start(task);
  await first.run(WORK);
  await first.save();
  const other = await world.addProject({ app: "echo other > other" });
  const second = await startDesk(world, { ...(await other.addTask()), storeUrl: task.storeUrl }, other);
  expect(await second.run("ls; cd ~/scratch/recovered/repos; ls app.bundle app/*")).toBe(
    "other\napp.bundle\napp/loose",
  );
});
