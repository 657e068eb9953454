import { setMaxListeners } from "node:events";
import { createServer } from "node:http2";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { projectApi, taskApi } from "@deskhand/protocol";
import { serverPid } from "../../orchestrator/src/host/postgres/server.ts";
import { type Benchmark, compare, percentile } from "../results.ts";
import { memoryMb, watchCpu, withDescendants } from "../stream/processes.ts";
import { type Activity, BUSY_MS, keepWorking, STEP_MS } from "./agent.ts";
import { playDesk } from "./desk.ts";
import { type Orchestrator, startOrchestrator } from "./orchestrator.ts";
import { type Viewer, watchTask } from "./viewer.ts";

const LINKS = Number(process.env.DESKHAND_BENCH_LINKS ?? 200);
const LINKS_PER_VIEWER = 4;
const START_PATIENCE_MS = 300_000;

const UNITS = {
  "links-cpu": "% of a core",
  "links-memory": "MB",
  "links-postgres-cpu": "% of a core",
  "links-postgres-memory": "MB",
  "links-delay-p95": "ms",
  "links-steps": "a second",
};
type Figures = Record<keyof typeof UNITS, number>;

/** One step of every agent, which is also one sweep and one heartbeat of every link. */
async function measure({ pid, home }: Orchestrator, viewers: Viewer[], activity: Activity): Promise<Figures> {
  const postgres = () => withDescendants([serverPid(home) ?? Number.NaN]);
  for (const viewer of viewers) Object.assign(viewer, { screenBytes: 0, delays: [] });
  const [ownCpu, postgresCpu, steps] = [watchCpu([pid]), watchCpu(postgres()), activity.steps];
  await sleep(STEP_MS);
  if (viewers.some(({ screenBytes }) => screenBytes === 0)) activity.faults.push("A viewer got no picture");
  const delays = viewers.flatMap((viewer) => viewer.delays);
  return {
    "links-cpu": ownCpu(),
    "links-postgres-cpu": postgresCpu(),
    "links-memory": memoryMb([pid]).all,
    "links-postgres-memory": memoryMb(postgres()).all,
    "links-delay-p95": percentile(delays, 0.95),
    "links-steps": (1000 * (activity.steps - steps)) / STEP_MS,
  };
}

/** 200 working agents and 50 viewers on one orchestrator, against a tenth of each. */
export const links: Benchmark = {
  names: Object.keys(UNITS),
  async run({ say }) {
    const orchestrator = await startOrchestrator();
    const { api, folder } = orchestrator;
    const activity: Activity = { links: 0, working: 0, steps: 0, growing: true, faults: [] };
    const over = new AbortController();
    setMaxListeners(0, over.signal);
    const desks = createServer().on("session", (session) => {
      activity.links += 1;
      session.on("close", () => activity.faults.push("A link closed"));
      playDesk(session, (turn) => keepWorking(turn, activity, over.signal).catch(() => {}));
    });
    desks.listen(join(folder, "desks.sock"));
    const taskIds: string[] = [];
    const viewers: Viewer[] = [];

    async function growTo(project: string, count: number, windows: number): Promise<Figures[]> {
      say(`links: ${count} agents at work, and ${Math.ceil(count / LINKS_PER_VIEWER)} viewers`);
      const began = Date.now();
      activity.growing = true;
      while (taskIds.length < count) {
        taskIds.push((await api.call(taskApi.create, { project, body: { prompt: "Mend the totals" } })).id);
      }
      while (activity.working < count) {
        if (Date.now() - began > START_PATIENCE_MS) throw new Error(`Only ${activity.working} agents started`);
        await sleep(100);
      }
      say(`links: all were at work after ${Math.round((Date.now() - began) / 1000)} s`);
      for (let at = viewers.length * LINKS_PER_VIEWER; at < count; at += LINKS_PER_VIEWER) {
        viewers.push(await watchTask(orchestrator, taskIds[at] ?? ""));
      }
      activity.growing = false;
      // The first steps end.
      await sleep(BUSY_MS + 500);
      const figures: Figures[] = [];
      while (figures.length < windows) figures.push(await measure(orchestrator, viewers, activity));
      if (activity.links !== count) activity.faults.push(`${activity.links} links were opened`);
      if (activity.faults.length > 0) throw new Error(`It did not hold: ${[...new Set(activity.faults)].join("; ")}`);
      return figures;
    }

    try {
      const { id } = await api.call(projectApi.create, { body: { name: "fleet", settings: { provider: "scripted" } } });
      const tenth = await growTo(id, Math.ceil(LINKS / 10), 1);
      const whole = await growTo(id, LINKS, 2);
      return (Object.keys(UNITS) as (keyof Figures)[]).map((name) => {
        const samples = (figures: Figures[]) => figures.map((each) => each[name]);
        return compare(name, UNITS[name], samples(whole), samples(tenth));
      });
    } finally {
      over.abort();
      for (const viewer of viewers) viewer.close();
      await orchestrator.stop();
      desks.close();
    }
  },
};
