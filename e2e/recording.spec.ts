import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathOf, recordingApi, type Segment, sockets } from "@deskhand/protocol";
import { startS3Server } from "../orchestrator/src/base/bucket/testing/s3-server.ts";
import { expectAccessible } from "./testing/accessibility.ts";
import { faults } from "./testing/faults.ts";
import { expect, test } from "./testing/fixtures.ts";
import { openSocket } from "./testing/raw-viewer.ts";
import { TestTask } from "./testing/task.ts";
import { probeVideo, readLastFrame } from "./testing/video.ts";

const SOON = { timeout: 90_000 };
const UNTIL_TOLD = "while [ ! -e ~/enough ]; do sleep 0.5; done";

const segmentsOf = async ({ server, id }: TestTask) =>
  (await server.api.call(recordingApi.segments, { task: id })).segments;
const startOf = ({ startedAt }: Segment) => Date.parse(startedAt);
const endOf = (segment: Segment) => startOf(segment) + segment.durationMs;
const recordedPast = (task: TestTask, time: number) =>
  expect.poll(async () => Math.max(...(await segmentsOf(task)).map(endOf)), SOON).toBeGreaterThan(time);
const atRest = (task: TestTask) => task.until(({ settled, recording }) => settled && !recording);

async function save({ server, id }: TestTask, ...options: string[]): Promise<string> {
  return (await server.json("task", "recording", id, join(server.folder, `${id}.mp4`), ...options)).path;
}

test("each turn is recorded with nobody watching, and plays once the sandbox is gone", async ({ deskhand, page }) => {
  const task = await deskhand.startTask("$ echo marmalade | tr a-z A-Z");
  await atRest(task);
  expect(await task.sh("pgrep -x ffmpeg || true")).toBe("");
  await task.say("$ echo porcupine | tr a-z A-Z");
  await task.settled();
  await task.act("stop");
  await task.until(({ sandbox }) => sandbox.state === "stopped");

  await test.step("a turn's MP4 ends with what that turn printed", async () => {
    const first = await readLastFrame(await save(task, "--turn", "1"));
    expect(first).toContain("MARMALADE");
    expect(first).not.toContain("PORCUPINE");
    expect(await readLastFrame(await save(task, "--turn", "2"))).toContain("PORCUPINE");
  });

  await test.step("a browser plays and seeks the whole", async () => {
    const { durationMs } = await deskhand.api.call(recordingApi.show, { task: task.id });
    // Phones decode up to this level, which depends on the frame rate that the encoder was told.
    expect((await probeVideo(await save(task))).level).toBeLessThanOrEqual(40);
    await deskhand.signIn(page);
    const played = await page.evaluate(
      async (src) => {
        const video = Object.assign(document.createElement("video"), { src, muted: true });
        await video.play();
        video.currentTime = video.duration - 0.5;
        await new Promise((resolve, reject) => Object.assign(video, { onended: resolve, onerror: reject }));
        return [video.videoWidth, video.videoHeight, Math.round(video.duration * 1000)];
      },
      pathOf(recordingApi.video, { task: task.id }),
    );
    expect(played).toEqual([1600, 1000, durationMs]);
  });

  await test.step("deleting it asks first, and leaves nothing", async () => {
    expect((await deskhand.cli(["task", "recording", task.id, "--delete"])).stderr).toContain("--yes");
    await deskhand.json("task", "recording", task.id, "--delete", "--yes");
    expect(existsSync(join(deskhand.home, "recordings", task.id))).toBe(false);
    await expect(save(task)).rejects.toThrow("The recording was deleted.");
  });
});

test("recording pauses for a person, follows its setting, and outlasts its recorder @long", async ({
  deskhand,
  page,
}) => {
  const task = await deskhand.startTask(`$ ${UNTIL_TOLD}`);
  await recordedPast(task, Date.now());

  await test.step("nothing is kept of the time under a person's control", async () => {
    const control = openSocket(task, sockets.control);
    await once(control, "message");
    const taken = Date.now();
    await task.until(({ recording }) => recording === "paused");
    await expect.poll(async () => (await segmentsOf(task)).at(-1)?.pausedAfter, SOON).toBe(true);
    const released = Date.now();
    control.close();
    await recordedPast(task, released + 250);
    // The last frame is held for a quarter of a second.
    expect((await segmentsOf(task)).filter((each) => endOf(each) > taken + 250 && startOf(each) < released)).toEqual(
      [],
    );
  });

  await test.step("a killed recorder is started again, and the task goes on", async () => {
    await task.sh("kill -9 $(pgrep -x ffmpeg)");
    await recordedPast(task, Date.now() + 250);
    expect(await task.show()).toMatchObject({ working: true, sandbox: { attempt: 1 } });
  });

  await test.step("after a deletion in mid-turn, only what follows is kept", async () => {
    const before = Date.now();
    await deskhand.api.call(recordingApi.remove, { task: task.id });
    await recordedPast(task, Date.now());
    expect(Math.min(...(await segmentsOf(task)).map(startOf))).toBeGreaterThan(before);
  });

  await test.step("the project's switch stops it at once", async () => {
    await deskhand.signIn(page);
    await page.goto(`${deskhand.url}/projects/${task.created.projectId}/settings/sandbox`);
    await page.getByRole("switch", { name: /Record the desktop/ }).click();
    await expectAccessible(page);
    await page.getByRole("button", { name: "Save", disabled: false }).click();
    await task.until(({ recording, working }) => working && !recording);
    await expect.poll(() => task.sh("pgrep -x ffmpeg || true"), SOON).toBe("");
    expect(await deskhand.api.call(recordingApi.show, { task: task.id })).toMatchObject({ enabled: false });
  });

  await deskhand.json("task", "delete", task.id, "--yes");
  await expect.poll(() => existsSync(join(deskhand.home, "recordings", task.id)), SOON).toBe(false);
});

test("a recording outlasts kills, moves to a bucket, and is in a backup made while it grows @long", async ({
  startServer,
}) => {
  const server = await startServer();
  const task = await server.startTask(`$ ${UNTIL_TOLD}`);
  await recordedPast(task, Date.now());
  const container = (await task.show()).sandbox.runtimeId ?? "";
  const spooled = () =>
    server.docker("exec", container, "sh", "-c", "cksum /home/agent/.local/state/deskhand/recording/[0-9]* || true");

  await test.step("what is recorded while the server is dead arrives, even after the container is killed", async () => {
    await server.stop("SIGKILL");
    const died = Date.now();
    // The second save from now has only frames that were taken after the server died.
    for (let saves = 0; saves < 2; saves++) await expect.poll(spooled, SOON).not.toBe(await spooled());
    await faults.container.strike(task, container);
    await server.start();
    await task.until(({ sandbox, recording }) => sandbox.attempt === 2 && recording === "recording");
    await expect
      .poll(
        async () => (await segmentsOf(task)).some((each) => startOf(each) < died + 250 && endOf(each) > died + 250),
        SOON,
      )
      .toBe(true);
    await task.say(`$ ${UNTIL_TOLD}`);
  });

  async function expectInBackup(name: string): Promise<void> {
    await recordedPast(task, Date.now());
    const { durationMs } = await server.api.call(recordingApi.show, { task: task.id });
    const [file, env] = [join(server.folder, `${name}.tar.gz`), { DESKHAND_HOME: join(server.folder, name) }];
    expect(await server.json("backup", file)).toMatchObject({ skipped: [] });
    const noBucket = Object.fromEntries(
      Object.keys(server.env).flatMap((key) => (key.includes("_S3_") ? [[key, ""]] : [])),
    );
    expect(await server.cli(["restore", file], { env: { ...noBucket, ...env } })).toMatchObject({ code: 0 });
    const copy = await startServer(env);
    const saved = await save(new TestTask(copy, task.created, task.upstream));
    expect((await probeVideo(saved)).durationMs).toBeGreaterThanOrEqual(durationMs);
    await copy.stop();
  }
  await test.step("from the disk", () => expectInBackup("from-disk"));

  const s3 = await startS3Server();
  try {
    await server.stop();
    Object.assign(server.env, s3.env("recordings"));
    await server.start();
    await test.step("from the bucket", () => expectInBackup("from-bucket"));
    await server.stop();
  } finally {
    await s3.close();
  }
});
