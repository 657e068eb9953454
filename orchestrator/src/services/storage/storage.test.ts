import { createHash, randomBytes } from "node:crypto";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type S3Server, startS3Server } from "../../base/bucket/testing/s3-server.ts";
import { newId } from "../../base/ids.ts";
import { readSettings } from "../../base/settings/settings.ts";
import { createStore } from "../checkpoints/store.ts";
import { hashOf, manifestOf, savedFile } from "../checkpoints/testing/world.ts";
import type { Contents } from "../files/contents.ts";
import { openStorage } from "./storage.ts";

let s3: S3Server;
const root = mkdtempSync(join(tmpdir(), "deskhand-storage-"));
beforeAll(async () => {
  s3 = await startS3Server();
}, 300_000);
afterAll(async () => {
  await s3?.close();
  rmSync(root, { recursive: true });
});

const open = (home: string, env = {}, id = home) =>
  openStorage(readSettings({ DESKHAND_HOME: join(root, home), ...env }), id);
const filesIn = (home: string) =>
  readdirSync(join(root, home, "files"), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());

async function keep(contents: Contents, data: Buffer) {
  const staged = await contents.stage(Readable.from([data]));
  await staged.keep();
  return staged;
}

async function listed(contents: Contents) {
  const all = [];
  for await (const hashes of contents.list()) all.push(...hashes);
  return all.sort();
}

describe.each(["disk", "S3"])("contents on %s", (kind) => {
  const fresh = async (home = newId()) => (await open(home, kind === "S3" ? s3.env(home) : {})).contents;

  test("come back whole and by range, from empty to several parts", async () => {
    const contents = await fresh();
    const data = randomBytes(20_000_000);
    const { hash, size } = await keep(contents, data);
    expect(hash).toBe(createHash("sha256").update(data).digest("hex"));
    expect((await buffer(await contents.read(hash, { start: 0, length: size }))).equals(data)).toBe(true);
    expect(await buffer(await contents.read(hash, { start: 9e6, length: 5 }))).toEqual(data.subarray(9e6, 9e6 + 5));
    const empty = await keep(contents, Buffer.alloc(0));
    await contents.remove(hash);
    expect(await listed(contents)).toEqual([empty.hash]);
    await expect(contents.read(hash, { start: 0, length: 1 })).rejects.toMatchObject({ code: "contents_gone" });
  });

  test("leave nothing when their source fails, and outlive a collection before they are kept", async () => {
    const home = newId();
    const contents = await fresh(home);
    async function* broken() {
      yield randomBytes(2_000_000);
      throw new Error("cut");
    }
    await expect(contents.stage(broken())).rejects.toThrow("cut");
    expect([await listed(contents), filesIn(home)]).toEqual([[], []]);

    const staged = await contents.stage(Readable.from([Buffer.from("wanted")]));
    await contents.remove(staged.hash);
    await staged.keep();
    expect(await listed(contents)).toEqual([hashOf("wanted")]);
  });
});

test("what was on disk moves to the bucket, which the installation then cannot start without", async () => {
  const before = await open("moving");
  await keep(before.contents, Buffer.from("file"));
  await before.videos.put("task", "1000", Buffer.from("video"));
  const store = createStore(before.shelves, "task");
  const manifest = manifestOf({ files: [savedFile("scratch/a", "work")] });
  await store.open();
  const older = [0, 1, 2].map((version) => `${version} ${"long ".repeat(2000)}`);
  for (const [version, text] of older.entries()) {
    await store.addChunk(Buffer.from(text));
    await (await store.stage(Buffer.from(JSON.stringify(manifestOf({ files: [savedFile("scratch/a", text)] })))))();
    await store.keep(`v${version}`);
  }
  await store.prune({ count: 10, bytes: 1e6 });
  await store.addChunk(Buffer.from("work"));
  await (await store.stage(Buffer.from(JSON.stringify(manifest))))();

  const after = await open("moving", s3.env("moving"));
  expect([await listed(after.contents), filesIn("moving")]).toEqual([[hashOf("file")], []]);
  expect(await createStore(after.shelves, "task").latest()).toEqual(manifest);
  expect(String(await createStore(after.shelves, "task").readChunk(hashOf("work")))).toBe("work");
  expect([await after.videos.tasks(), await after.videos.names("task")]).toEqual([["task"], ["1000"]]);
  expect(String(await buffer(await after.videos.read("task", "1000", { start: 1, length: 3 })))).toBe("ide");
  const moved = createStore(after.shelves, "task");
  expect([...(await moved.kept()).keys()]).toEqual(["v0", "v1", "v2"]);
  expect(await after.shelves.of("task").names("deltas")).toHaveLength(2);
  expect(await Promise.all(older.map((text) => moved.readChunk(hashOf(text)).then(String)))).toEqual(older);

  await expect(open("moving")).rejects.toMatchObject({ code: "bucket_missing" });
  await expect(open("moving", s3.env("elsewhere"))).rejects.toMatchObject({ code: "bucket_wrong" });
  await expect(open("stranger", s3.env("moving"))).rejects.toMatchObject({ code: "bucket_taken" });
});

test("a wrong key, a missing bucket or half the settings is named, with no secret", async () => {
  const env = s3.env("wrong");
  const refusal = await open("wrong", { ...env, DESKHAND_S3_SECRET_KEY: "not-the-key" }).catch(String);
  expect(refusal).toMatch(/SignatureDoesNotMatch/);
  expect(refusal).not.toContain("not-the-key");
  await expect(open("wrong", { ...env, DESKHAND_S3_BUCKET: "absent" })).rejects.toThrow(/NoSuchBucket/);
  expect(() => readSettings({ DESKHAND_S3_BUCKET: "files" })).toThrow(/DESKHAND_S3_ACCESS_KEY.*DESKHAND_S3_SECRET_KEY/);
});
