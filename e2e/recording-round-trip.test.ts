import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { readRecorder } from "@deskhand/protocol/link";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { readFlv } from "../desktop-image/src/worker/recording/flv.ts";
import { createCutter } from "../desktop-image/src/worker/recording/segments.ts";
import { filmOf, layOut } from "../orchestrator/src/features/recordings/film.ts";
import { diskVideos } from "../orchestrator/src/services/storage/videos.ts";
import { probeVideo } from "./testing/video.ts";

const folder = mkdtempSync(join(tmpdir(), "deskhand-film-"));
afterAll(() => rmSync(folder, { recursive: true }));
const videos = diskVideos(folder);
const stored = new Map();

const ffmpeg = (args: string, input?: Buffer) => execFileSync("ffmpeg", `-v error ${args}`.split(" "), { input });
const picturesOf = (path: string, input?: Buffer) =>
  String(ffmpeg(`-i ${path} -autoscale 0 -fps_mode passthrough -f framemd5 -`, input)).match(/[0-9a-f]{32}$/gm) ?? [];

/** Five seconds of real video, cut and stored as a sandbox's would be. Gives the digest of each picture. */
async function record(size: string, began: number): Promise<string[]> {
  const flv = ffmpeg(
    `-f lavfi -i testsrc=s=${size}:r=4:d=5 -pix_fmt yuv420p -c:v libx264 -tune zerolatency -g 8 -f flv -`,
  );
  const cutter = createCutter({
    async put(startedAt, segment) {
      for await (const { kind, data } of readRecorder(Readable.from([segment]))) {
        if (kind === "video") await videos.put("task", `${startedAt}`, data);
        else stored.set(startedAt, { ...JSON.parse(String(data)), taskId: "task", startedAt: new Date(startedAt) });
      }
    },
  });
  const pieces = Array.from({ length: Math.ceil(flv.length / 7) }, (_, at) => flv.subarray(7 * at, 7 * at + 7));
  for await (const frame of readFlv(Readable.from(pieces))) await cutter.add({ ...frame, at: began + frame.at });
  await cutter.close(false);
  return picturesOf("-", flv);
}

const pictures = [...(await record("160x120", 1000)), ...(await record("320x200", 60_000))];

async function save(rows: unknown[], period = {}): Promise<string> {
  const film = filmOf(videos, "film.mp4", layOut(rows, period));
  writeFileSync(join(folder, film.name), await buffer(await film.read({ start: 0, length: film.size })));
  return join(folder, film.name);
}

test("segments join into one MP4 with every picture, across a gap and a change of size", async () => {
  const path = await save([...stored.values()]);
  expect([stored.size, pictures.length]).toEqual([6, 40]);
  expect(picturesOf(path)).toEqual(pictures);
  expect(await probeVideo(path)).toMatchObject({
    durationMs: 10_000,
    framesMs: pictures.map((_, index) => 250 * index),
  });
});

test("a clip begins and ends between key frames", async () => {
  const path = await save([stored.get(1000), stored.get(3000)], { from: new Date(2300), to: new Date(3600) });
  expect(picturesOf(path)).toEqual(pictures.slice(5, 11));
  expect((await probeVideo(path)).durationMs).toBe(1350);
});

test("any range of an MP4 is those bytes of the whole", async () => {
  const film = filmOf(videos, "film.mp4", layOut([...stored.values()], {}));
  const whole = await buffer(await film.read({ start: 0, length: film.size }));
  const place = fc.nat(film.size - 1);
  const agrees = fc.asyncProperty(place, place, async (one, other) => {
    const [start, length] = [Math.min(one, other), Math.abs(one - other) + 1];
    return (await buffer(await film.read({ start, length }))).equals(whole.subarray(start, start + length));
  });
  await fc.assert(agrees, { seed: 1 });
});
