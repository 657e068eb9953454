import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { projectApi, recordingApi } from "@deskhand/protocol";
import type { TestTask } from "../e2e/testing/task.ts";
import { readLastFrame } from "../e2e/testing/video.ts";
import { type Benchmark, compare, percentile, type Result } from "./results.ts";
import { watchCpu, withDescendants } from "./stream/processes.ts";
import { processesIn, RESOLUTION } from "./stream/sides.ts";
import { during, workloads } from "./stream/workloads.ts";

const ROUNDS = 3;
/** Two whole segments, so that a round holds its share of key frames. */
const ROUND_MS = 60_000;
const SHORT_ROUND_MS = 10_000;
/** Until the workload's terminal is full. */
const SETTLE_MS = 8000;
const TURNS = 9;
const [TARGET_PERCENT, TARGET_MB] = [10, 45];

/** What ffmpeg does by itself at the same rate and quality, in files of ten seconds that each play alone. */
const PLAIN = `mkdir /tmp/plain && cd /tmp/plain && echo $$ > /tmp/plain.pid && exec ffmpeg -f x11grab -framerate 4 -i :1 \
  -vf mpdecimate -fps_mode vfr -pix_fmt yuv420p -c:v libx264 -preset veryfast -tune zerolatency -crf 30 \
  -force_key_frames 'expr:gte(t,n_forced*10)' -f segment -segment_time 10 %d.mp4`;

const setRecord = ({ server, created }: TestTask, record: boolean) =>
  server.api.call(projectApi.update, { project: created.projectId, body: { settings: { record } } });

async function pidsIn(task: TestTask, programs: RegExp): Promise<number[]> {
  const all = await processesIn(task.server, (await task.show()).sandbox.runtimeId ?? "");
  return all.filter(({ command }) => programs.test(command)).map(({ pid }) => pid);
}

/** The processor time of all that a recording passes through, from the X server to Postgres, and the bytes kept. */
async function sample(task: TestTask, ms: number, bytes = async () => 0) {
  const inside = await pidsIn(task, /^\S*(ffmpeg|Xtigervnc|desk|socat) /);
  const rounds = [];
  while (rounds.length < ROUNDS) {
    const [before, began] = [await bytes(), performance.now()];
    const watched = watchCpu([...inside, ...withDescendants([task.server.pid])]);
    await sleep(ms);
    const cpu = watched();
    rounds.push({ cpu, mbAnHour: (((await bytes()) - before) * 3.6) / (performance.now() - began) });
  }
  return { cpu: rounds.map(({ cpu }) => cpu), mbAnHour: rounds.map(({ mbAnHour }) => mbAnHour) };
}

/** Few bytes mean nothing unless the text is still there. */
async function requireReadable({ server, id }: TestTask): Promise<void> {
  const { path } = await server.json("task", "recording", id, join(server.folder, "recording.mp4"));
  const words = (await readLastFrame(path)).match(/\b(compile|passed|module|warning|server)\b/g) ?? [];
  if (words.length < 20) throw new Error("The workload's text cannot be read in the recording");
}

async function measureCost(task: TestTask, say: (line: string) => void): Promise<Result[]> {
  const { server } = task;
  const container = (await task.show()).sandbox.runtimeId ?? "";
  const stored = async () => (await server.api.call(recordingApi.show, { task: task.id })).bytes;
  const plainBytes = async () => Number(await task.sh("cat /tmp/plain/* | wc -c"));

  // An agent ends a command that takes minutes.
  await task.say("$ for i in $(seq 12); do [ -e /tmp/enough ] || sleep 5; done\n".repeat(10));
  await task.until(({ recording }) => recording === "recording");
  const { ours, off, plain } = await during(server, [container], workloads.busy(9), async () => {
    await sleep(SETTLE_MS);
    say("record: with the recorder");
    const ours = await sample(task, ROUND_MS, stored);
    await setRecord(task, false);
    await task.until(({ recording }) => !recording);
    await requireReadable(task);
    const off = await sample(task, SHORT_ROUND_MS);
    say("record: with plain ffmpeg");
    await server.docker("exec", "--detach", "--user", "agent", container, "sh", "-c", PLAIN);
    await sleep(SETTLE_MS);
    const plain = await sample(task, ROUND_MS / 2, plainBytes);
    await task.sh("kill $(cat /tmp/plain.pid); touch /tmp/enough");
    return { ours, off, plain };
  });
  await setRecord(task, true);
  await task.until(({ settled, recording }) => settled && !recording);
  await sleep(SETTLE_MS);
  if ((await pidsIn(task, /^\S*ffmpeg /)).length > 0) throw new Error("ffmpeg runs between turns");
  const idleOn = await sample(task, SHORT_ROUND_MS);
  await setRecord(task, false);
  const idleOff = await sample(task, SHORT_ROUND_MS);

  const added = ({ cpu }: typeof off) => cpu.map((percent) => percent - percentile(off.cpu, 0.5));
  return [
    compare("record-cpu", "% of a core", added(ours), [TARGET_PERCENT], "at most 1"),
    compare("record-cpu: against plain ffmpeg", "% of a core", added(ours), added(plain)),
    compare("record-cpu: between turns, against off", "% of a core", idleOn.cpu, idleOff.cpu, "1"),
    compare("record-bytes", "MB an hour", ours.mbAnHour, [TARGET_MB], "at most 1"),
    compare("record-bytes: against plain ffmpeg", "MB an hour", ours.mbAnHour, plain.mbAnHour),
  ];
}

/** From a message until its command runs, which is when the recorder starts too. The sides take turns. */
async function measureDelay(task: TestTask): Promise<Result> {
  const delays = { on: [] as number[], off: [] as number[] };
  for (let turn = 0; turn < 2 * TURNS; turn++) {
    const side = turn % 2 === 0 ? "on" : "off";
    await setRecord(task, side === "on");
    await task.until(({ settled, recording }) => settled && !recording);
    await sleep(2000);
    const began = Date.now();
    await task.say("$ date +%s%3N > /tmp/ran");
    await task.settled();
    delays[side].push(Number(await task.sh("cat /tmp/ran")) - began);
  }
  return compare("record-delay", "ms", delays.on, delays.off, "1");
}

export const record: Benchmark = {
  names: ["record-cpu", "record-bytes", "record-delay"],
  async run({ startServer, say }, wanted) {
    const server = await startServer({ DESKHAND_SPARES: "0" });
    const project = await server.addProject({ settings: { resolution: RESOLUTION } });
    const task = await server.startTask("$ true", { project });
    await task.settled();
    const cost = wanted.has("record-cpu") || wanted.has("record-bytes") ? await measureCost(task, say) : [];
    return wanted.has("record-delay") ? [...cost, await measureDelay(task)] : cost;
  },
};
