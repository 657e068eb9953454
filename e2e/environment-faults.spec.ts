import { readdirSync, readFileSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { environmentApi, SETUP_PATH } from "@deskhand/protocol";
import { expect, test } from "./testing/fixtures.ts";
import type { TestServer } from "./testing/server.ts";
import { onSmallDisk } from "./testing/small-disk.ts";

const PATIENCE = { timeout: 180_000 };
const HANGS = "echo Waiting at $(date +%s%N); until [ -e /tmp/go ]; do sleep 0.2; done";
const leaving = (text: string) => `mkdir -p ~/.cache && echo ${text} > ~/.cache/made`;

async function addProject(server: TestServer, script: string) {
  const upstream = server.upstream();
  upstream.commit("helix-specs", { [SETUP_PATH]: script });
  const added = await server.addProject({ upstream });
  const project = added.id;
  const show = () => server.api.call(environmentApi.show, { project });
  const log = async () => (await server.api.call(environmentApi.log, { project, query: {} })).text;
  const containers = async () =>
    (
      await server.docker("ps", "-aq", "--no-trunc", "--filter", `label=deskhand.installation=${server.installationId}`)
    ).split("\n");
  let lastWait = "";
  return {
    show,
    containers,
    setScript: (input: string) => server.cli(["environment", "script", project, "-"], { input }),
    build: () => server.cli(["environment", "build", project]),
    until: (wanted: Record<string, unknown>) => expect.poll(show, PATIENCE).toMatchObject(wanted),
    /** Waits for another build to reach `HANGS`. */
    async hanging() {
      await expect(async () => {
        const [line = lastWait] = /Waiting at \d+/.exec(await log()) ?? [];
        expect(line).not.toBe(lastWait);
        lastWait = line;
      }).toPass(PATIENCE);
    },
    /** Runs a task to its end, and gives what the environment left for it. */
    async runTask() {
      const task = await server.startTask("$ echo Found $(cat ~/.cache/made || echo nothing).", { project: added });
      await task.settled();
      const found = (await task.thread()).flatMap(
        ({ kind, text }) => (kind === "tool" && /Found (\w+)\./.exec(text)?.[1]) || [],
      );
      return { task, found: found.join() };
    },
    async nextTaskFinds() {
      const { task, found } = await this.runTask();
      await task.act("stop");
      await task.until(({ sandbox }) => sandbox.state === "stopped");
      return found;
    },
  };
}

test("tasks start after a killed builder, a killed server and a damaged archive", { tag: "@long" }, async ({
  startServer,
}) => {
  const server = await startServer({ DESKHAND_MAX_AWAKE: "3" });
  const shop = await addProject(server, leaving("first"));
  await shop.until({ state: "ready" });

  await test.step("a killed builder fails the build, and the last good environment stays", async () => {
    await shop.setScript(`${HANGS}; ${leaving("second")}`);
    const building = shop.build();
    await shop.hanging();
    await server.docker("kill", ...(await shop.containers()));
    expect(await building).toMatchObject({ code: 1, stderr: expect.stringContaining("ended before the build did") });
    expect(await shop.nextTaskFinds()).toBe("first");
    expect(await shop.show()).toMatchObject({ state: "failed", outdated: expect.stringContaining("the script") });
  });

  await test.step("a killed server's builder is removed, and its build begins again and is followed to its end", async () => {
    const building = shop.build();
    await shop.hanging();
    const [stray] = await shop.containers();
    await server.stop("SIGKILL");
    await server.start();
    await shop.hanging();
    expect(await shop.nextTaskFinds()).toBe("first");
    await expect.poll(shop.containers, PATIENCE).not.toContain(stray);
    await server.docker("exec", ...(await shop.containers()), "touch", "/tmp/go");
    expect(await building).toMatchObject({ code: 0 });
    expect(await shop.nextTaskFinds()).toBe("second");
  });

  await test.step("a task starts without a damaged archive and says so, and a rebuild follows", async () => {
    const folder = join(server.home, "environments");
    const path = join(folder, ...readdirSync(folder));
    writeFileSync(path, readFileSync(path).fill(0, 500, 600));
    const { task, found } = await shop.runTask();
    expect(found).toBe("nothing");
    await task.entry(({ kind, text }) => kind === "notice" && text.includes("starts without it"));
    await shop.hanging();
    expect(await shop.show()).toMatchObject({ state: "building", bytes: null });
  });
});

test("with room for one sandbox, a build gives way to a task, and ends once that is idle", { tag: "@long" }, async ({
  startServer,
}) => {
  const server = await startServer({ DESKHAND_MAX_AWAKE: "1" });
  const shop = await addProject(server, HANGS);
  await shop.hanging();
  const { task, found } = await shop.runTask();
  expect(found).toBe("nothing");
  await shop.until({ state: "building", waiting: expect.stringContaining("tasks come first"), failure: null });
  expect(await shop.containers()).toEqual([(await task.show()).sandbox.runtimeId]);

  await shop.setScript(leaving("built"));
  expect(await shop.build()).toMatchObject({ code: 0 });
  expect((await task.show()).sandbox.state).toBe("sleeping");
  expect(await shop.nextTaskFinds()).toBe("built");
});

test("an environment never takes the disk space that tasks need", { tag: "@long" }, async () => {
  const bulky = (mb: number) => `${leaving(`${mb}MB`)}; head -c ${mb}M /dev/urandom > ~/.cache/bulk`;
  await onSmallDisk({ DESKHAND_MIN_FREE_MB: "60" }, async (server) => {
    const shop = await addProject(server, bulky(60));
    await shop.until({ state: "ready" });

    await test.step("one that does not fit fails its build, and the last good one stays", async () => {
      await shop.setScript(bulky(300));
      expect(await shop.build()).toMatchObject({ code: 1, stderr: expect.stringContaining("too little free space") });
      expect(readdirSync(join(server.home, "environments"))).toHaveLength(1);
      expect(await shop.nextTaskFinds()).toBe("60MB");
    });

    await test.step("when something else fills the disk, the environment is dropped so that a task can start", async () => {
      const { bavail, bsize } = statfsSync(server.home);
      writeFileSync(join(server.home, "filler"), Buffer.alloc(bavail * bsize - 40 * 2 ** 20));
      expect(await shop.nextTaskFinds()).toBe("nothing");
    });
  });
});
