import { randomBytes } from "node:crypto";
import { checkpointPaths, type Manifest } from "@deskhand/protocol/link";
import { eq } from "drizzle-orm";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type S3Server, startS3Server } from "../../base/bucket/testing/s3-server.ts";
import { sandboxes } from "../../work/sandboxes/tables.ts";
import { contentsIn } from "./contents.ts";
import { afterTurn } from "./moments.ts";
import { createStore } from "./store.ts";
import {
  createWorld,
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

async function save(task: TestTask, data: Buffer, name?: string): Promise<void> {
  expect((await task.put(manifestOf({ files: [savedFile("scratch/log", data)] }), [data])).status).toBe(204);
  if (name) expect(await world.checkpoints.keep(task.id, name)).toBe(true);
}

async function hashIn(task: TestTask, manifest: Manifest | null): Promise<string | undefined> {
  const [file] = manifest?.files ?? [];
  if (file?.kind !== "file") return undefined;
  return hashOf(await contentsIn(createStore(world.shelves, task.id)).read(file.content));
}

const keptHash = async (task: TestTask, name: string) => hashIn(task, await world.checkpoints.read(task.id, name));

/** A file of 100 kB, in which each version changes a few bytes and adds a few. */
function versions(count: number): Buffer[] {
  let data = randomBytes(100_000);
  return Array.from({ length: count }, (_, index) => {
    data = Buffer.concat([data, randomBytes(200)]);
    randomBytes(50).copy(data, index * 999);
    return data;
  });
}

describe.each(["disk", "S3"])("on %s", (kind) => {
  let s3: S3Server | undefined;
  beforeAll(async () => {
    s3 = kind === "S3" ? await startS3Server() : undefined;
    world = await createWorld({ maxStoreBytes: 3_000_000, env: s3?.env("kept") });
    project = await world.addProject({ app: "echo one > a.txt" });
  }, 300_000);
  afterAll(() => world.close().finally(() => s3?.close()));

  test("kept versions of a file outlast pruning, and cost only what changed", async () => {
    const task = await project.addTask();
    const all = versions(24);
    for (const [index, data] of all.entries()) await save(task, data, afterTurn(index + 1));
    await world.checkpoints.prune(task.id);
    for (const [index, data] of all.entries()) expect(await keptHash(task, afterTurn(index + 1))).toBe(hashOf(data));
    expect(await world.checkpoints.sizeOf(task.id)).toBeLessThan(110_000 + 24 * 10_000);
  });

  test("an old one can be made the newest, or another task's, and the later ones stay", async () => {
    const [task, fork] = [await project.addTask(), await project.addTask()];
    const all = versions(5);
    const hashes = all.map(hashOf);
    for (const [index, data] of all.entries()) await save(task, data, `v${index}`);
    await world.checkpoints.prune(task.id);
    await world.checkpoints.copy(task.id, fork.id, "v1");
    expect(await world.checkpoints.revive(task.id, "absent")).toBe(false);
    expect(await world.checkpoints.revive(task.id, "v0")).toBe(true);

    // The sandbox goes on from there, and sends nothing that the revived checkpoint names.
    const revived = await (await fetch(task.storeUrl + checkpointPaths.latest)).json();
    expect((await task.put(revived)).status).toBe(204);
    await world.checkpoints.keep(task.id, "again");
    await world.checkpoints.drop(task.id, "v2");
    await world.checkpoints.prune(task.id);
    const names = ["v0", "v1", "v2", "v3", "v4", "again"];
    expect(await Promise.all(names.map((name) => keptHash(task, name)))).toEqual(
      [0, 1, -1, 3, 4, 0].map((index) => hashes[index]),
    );

    await world.checkpoints.remove(task.id);
    expect(await world.checkpoints.sizeOf(task.id)).toBe(0);
    expect(await hashIn(fork, await world.checkpoints.storeOf(fork.id).latest())).toBe(hashes[1]);
  });

  test("when the past outgrows its room the oldest turns go, and every new checkpoint is still saved", async () => {
    const task = await project.addTask();
    const first = randomBytes(200_000);
    await save(task, first, "rewind-1");
    for (let turn = 1; turn <= 30; turn++) await save(task, randomBytes(200_000), afterTurn(turn));
    await world.checkpoints.prune(task.id);
    expect([...(await world.checkpoints.kept(task.id))]).toEqual(["rewind-1", ...[26, 27, 28, 29, 30].map(afterTurn)]);
    expect(await keptHash(task, "rewind-1")).toBe(hashOf(first));
  });

  test("no turn's checkpoint is given up while a rewind is under way", async () => {
    const task = await project.addTask();
    const keptWhile = async (rewinding: "placing" | null) => {
      await world.db.update(sandboxes).set({ rewinding }).where(eq(sandboxes.taskId, task.id));
      await world.checkpoints.prune(task.id);
      return (await world.checkpoints.kept(task.id)).size;
    };
    await keptWhile("placing");
    for (let turn = 1; turn <= 10; turn++) await save(task, randomBytes(200_000), afterTurn(turn));
    expect(await keptWhile("placing")).toBe(10);
    expect(await keptWhile(null)).toBeLessThan(10);
  });

  test("what rewinds took away stays, if giving up the turns makes room enough", async () => {
    const task = await project.addTask();
    const names = Array.from({ length: 9 }, (_, index) => `rewind-${index}`);
    for (const name of names) await save(task, randomBytes(50_000), name);
    await save(task, randomBytes(900_000), afterTurn(1));
    for (const data of versions(2)) await save(task, data);
    await world.checkpoints.prune(task.id);
    expect([...(await world.checkpoints.kept(task.id))]).toEqual(names);
  });

  test("a kept checkpoint's commits outlive a force-push, later checkpoints and a gc", async () => {
    const own = await world.addProject({ app: "echo one > a.txt" });
    const task = await own.addTask();
    const script = "git commit -q --allow-empty -m Two; git push -q origin HEAD:side; git rev-parse HEAD";
    const base = await own.outside("app", script);
    await task.put(manifestOf({ repositories: [savedRepository("app", { head: base, bases: [base] })] }));
    await world.checkpoints.keep(task.id, "old");
    await own.outside("app", "git push -qf origin HEAD~:side");
    for (const data of versions(2)) await save(task, data);
    await world.checkpoints.prune(task.id);
    const mirror = world.git.mirrorPath(own.repositories[0]?.id ?? "");
    const afterGc = () => shell(mirror, `git gc -q --prune=now; git cat-file -t ${base} || echo gone`);
    expect(await afterGc()).toBe("commit");
    await world.checkpoints.drop(task.id, "old");
    await world.checkpoints.prune(task.id);
    expect(await afterGc()).toBe("gone");
  });
});
