import { randomBytes } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { request } from "node:http";
import { checkpointPaths } from "@deskhand/protocol/link";
import { eq } from "drizzle-orm";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { type S3Server, startS3Server } from "../../base/bucket/testing/s3-server.ts";
import { createTransact } from "../../base/events/transact.ts";
import { takeEpoch } from "../../work/aggregate/epoch.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { want } from "../../work/aggregate/sandbox.ts";
import { tasks } from "../../work/tasks/tables.ts";
import {
  createWorld,
  framesOf,
  hashOf,
  manifestOf,
  savedFile,
  savedRepository,
  shell,
  type TestProject,
  type TestTask,
  type World,
} from "./testing/world.ts";

let world: World;
let project: TestProject;

const holding = (text: string) => manifestOf({ files: [savedFile("scratch/notes", text)] });
const get = (task: TestTask, path: string) => fetch(task.storeUrl + path);
const shelfOf = (task: TestTask) => world.shelves.of(task.id);

async function taskHolding(text: string) {
  const task = await project.addTask();
  expect((await task.put(holding(text), [text])).status).toBe(204);
  return task;
}

async function expectHolding(task: TestTask, text: string) {
  expect(await (await get(task, checkpointPaths.latest)).json()).toEqual(holding(text));
  expect(await (await get(task, checkpointPaths.chunks + hashOf(text))).text()).toBe(text);
}

/** Sends all of an upload but its last byte. */
async function startUpload(task: TestTask, text: string) {
  const frames = framesOf(holding(text), [text]);
  const outgoing = request(task.storeUrl + checkpointPaths.latest, { method: "PUT" });
  const status = new Promise((resolve) => {
    outgoing.on("response", (response) => resolve(response.resume().statusCode)).on("error", () => resolve("cut"));
  });
  outgoing.write(frames.subarray(0, -1));
  await expect.poll(() => shelfOf(task).chunks()).toContain(hashOf(text));
  return { status, cut: () => outgoing.destroy(), finish: () => outgoing.end(frames.subarray(-1)) };
}

describe.each(["disk", "S3"])("on %s", (kind) => {
  let s3: S3Server | undefined;
  beforeAll(async () => {
    s3 = kind === "S3" ? await startS3Server() : undefined;
    world = await createWorld({ maxStoreBytes: 3_000_000, env: s3?.env("checkpoints") });
    project = await world.addProject({ app: "echo one > a.txt" });
  }, 300_000);
  afterAll(() => world.close().finally(() => s3?.close()));

  test("a checkpoint is served to its own task only, and announced", async () => {
    const [task, other] = [await taskHolding("secret"), await project.addTask()];
    await expectHolding(task, "secret");
    expect(world.published).toContainEqual({ type: "changed", topic: "changes", id: task.id });
    expect((await get(other, checkpointPaths.latest)).status).toBe(204);
    expect((await get(other, checkpointPaths.chunks + hashOf("secret"))).status).toBe(404);
    expect((await get(other, `${checkpointPaths.chunks}..%2f..%2f${task.id}%2f1.json`)).status).toBe(404);
  });

  test("a bad checkpoint is refused, and leaves the last good one", async () => {
    const task = await taskHolding("good");
    for (const path of ["../out", "/etc/passwd", "a//b", "a/./b", "a\0b", "日本"]) {
      expect((await task.put(manifestOf({ files: [savedFile(path, "x")] }), ["x"])).status, path).toBe(400);
    }
    for (const body of ["", "not frames at all", "\u0001\0\0\0\u0001{"]) {
      expect((await fetch(task.storeUrl + checkpointPaths.latest, { method: "PUT", body })).status).toBe(400);
    }
    const unknown = "1".repeat(40);
    const lacking = await task.put({
      ...holding("unsent"),
      repositories: [savedRepository("app", { bases: [unknown] })],
    });
    expect([lacking.status, await lacking.json()]).toEqual([422, { chunks: 1, commits: [unknown] }]);
    await expectHolding(task, "good");
  });

  test("an upload that is cut off, or left hanging, costs nothing", async () => {
    const task = await taskHolding("good");
    (await startUpload(task, "cut")).cut();
    await expect.poll(() => shelfOf(task).chunks()).toEqual([hashOf("good")]);
    await expectHolding(task, "good");

    const hanging = await startUpload(task, "hanging");
    expect((await task.put(holding("next"), ["next"])).status).toBe(204);
    expect(await hanging.status).toBe("cut");
    await expectHolding(task, "next");
  });

  test("a link that is replaced during its upload does not commit", async () => {
    const task = await taskHolding("good");
    const upload = await startUpload(task, "stale");
    await takeEpoch(world.db, task.id);
    upload.finish();
    expect(await upload.status).toBe(409);
    await expectHolding(task, "good");
  });

  test("a commit that hangs in storage holds no lock of its task's, and the next link reads what it wrote", async () => {
    const task = await taskHolding("good");
    const gate = new EventEmitter();
    const { of } = world.shelves;
    const slow = vi.spyOn(world.shelves, "of").mockImplementation((taskId) => ({
      ...of(taskId),
      async stage(path, data) {
        const commit = await of(taskId).stage(path, data);
        return () => Promise.all([once(gate, "open"), gate.emit("reached")]).then(commit);
      },
    }));
    onTestFinished(() => slow.mockRestore());
    const saving = task.put(holding("slow"), ["slow"]);
    await once(gate, "reached");

    await withTask(createTransact(world.db, world.bus), task.id, (locked) => want(locked, "sleeping"));
    await takeEpoch(world.db, task.id);
    const read = expectHolding(task, "slow");
    await get(task, checkpointPaths.chunks + hashOf("good"));
    gate.emit("open");
    await Promise.all([read, saving]);
  });

  test("a store is bounded, and takes the next checkpoint after a refusal", async () => {
    const task = await taskHolding("good");
    const refused = await task.put(
      holding("good"),
      Array.from({ length: 6 }, () => randomBytes(1_000_000)),
    );
    expect([refused.status, await refused.text()]).toEqual([413, expect.stringContaining("too large")]);
    await expectHolding(task, "good");
    expect((await task.put(holding("next"), ["next"])).status).toBe(204);
    expect(await world.checkpoints.sizeOf(task.id)).toBeLessThan(100_000);
  });

  test("old checkpoints are pruned", async () => {
    const task = await taskHolding("1");
    for (let count = 2; count <= 10; count++) await task.put(holding(`${count}`), [`${count}`]);
    await expect.poll(async () => (await shelfOf(task).chunks()).sort()).toEqual([hashOf("9"), hashOf("10")].sort());
    expect((await shelfOf(task).names()).filter((name) => name.endsWith(".json"))).toHaveLength(2);
    await expectHolding(task, "10");
  });

  test("the commits that a checkpoint rests on outlive a force-push and a gc, until the task is removed", async () => {
    const own = await world.addProject({ app: "echo one > a.txt" });
    const task = await own.addTask();
    const base = await own.outside(
      "app",
      "git commit -q --allow-empty -m Two; git push -q origin HEAD:side; git rev-parse HEAD",
    );
    await task.put(manifestOf({ repositories: [savedRepository("app", { head: base, bases: [base] })] }));
    await own.outside("app", "git push -qf origin HEAD~:side");
    const mirror = world.git.mirrorPath(own.repositories[0]?.id ?? "");
    const afterGc = () => shell(mirror, `git gc -q --prune=now; git cat-file -t ${base} || echo gone`);
    expect(await afterGc()).toBe("commit");
    await world.checkpoints.remove(task.id);
    expect(await afterGc()).toBe("gone");
    expect(await world.checkpoints.sizeOf(task.id)).toBe(0);
  });

  test("a copy outlives its source, and a sweep takes only what belongs to no task", async () => {
    const [source, fork] = [await taskHolding("shared"), await project.addTask()];
    await world.checkpoints.copy(source.id, fork.id);
    await world.db.delete(tasks).where(eq(tasks.id, source.id));
    await world.checkpoints.sweep([]);
    expect(await world.checkpoints.sizeOf(source.id)).toBe(0);
    await expectHolding(fork, "shared");
  });
});
