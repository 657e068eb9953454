import { setMaxListeners } from "node:events";
import { createServer } from "node:http2";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { projectApi, type Task, taskApi } from "@deskhand/protocol";
import { serverPid } from "../../orchestrator/src/host/postgres/server.ts";
import { type Context, percentile } from "../results.ts";
import { memoryMb, watchCpu, withDescendants } from "../stream/processes.ts";
import { type Activity, BUSY_MS, keepWorking, STEP_MS } from "./agent.ts";
import { playDesk } from "./desk.ts";
import { startOrchestrator } from "./orchestrator.ts";
import type { Viewer } from "./viewer.ts";

export const LINKS = Number(process.env.DESKHAND_BENCH_LINKS ?? 200);
export const LINKS_PER_VIEWER = 4;
const START_PATIENCE_MS = 300_000;

export const UNITS = {
  cpu: "% of a core",
  memory: "MB",
  "postgres-cpu": "% of a core",
  "postgres-memory": "MB",
  "delay-p95": "ms",
  steps: "a second",
};
export type Figures = Record<keyof typeof UNITS, number>;
export const FIGURES = Object.keys(UNITS) as (keyof Figures)[];

/** An orchestrator whose tasks each have a simulated desk, and an agent that never rests. */
export async function startFleet(say: Context["say"]) {
  const orchestrator = await startOrchestrator();
  const { api, folder, home, pid } = orchestrator;
  const activity: Activity = { links: 0, working: 0, steps: 0, growing: true, faults: [] };
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  const desks = createServer().on("session", (session) => {
    // Only a task's link counts. A spare closes its own if it is taken before the greeting is over.
    const assigned = () => {
      activity.links += 1;
      session.on("close", () => activity.faults.push("A task's link closed"));
    };
    playDesk(session, (turn) => keepWorking(turn, activity, over.signal).catch(() => {}), assigned);
  });
  desks.listen(join(folder, "desks.sock"));
  const tasks: Task[] = [];

  return {
    orchestrator,
    tasks,
    addProject: async (name: string) =>
      (await api.call(projectApi.create, { body: { name, settings: { provider: "scripted" } } })).id,

    /** Deals new tasks out to the projects in turn. */
    async growTo(count: number, projects: string[]): Promise<void> {
      const began = Date.now();
      while (tasks.length < count) {
        const project = projects[tasks.length % projects.length] ?? "";
        tasks.push(await api.call(taskApi.create, { project, body: { prompt: "Mend the totals" } }));
      }
      while (activity.working < count) {
        if (Date.now() - began > START_PATIENCE_MS) throw new Error(`Only ${activity.working} agents started`);
        await sleep(100);
      }
      say(`${count} agents were at work after ${Math.round((Date.now() - began) / 1000)} s`);
    },

    /** Each window is one step of every agent, which is also one sweep and one heartbeat of every link. */
    async measure(viewers: Viewer[], windows: number): Promise<Figures[]> {
      const postgres = () => withDescendants([serverPid(home) ?? Number.NaN]);
      activity.growing = false;
      // The first steps end.
      await sleep(BUSY_MS + 500);
      const figures: Figures[] = [];
      while (figures.length < windows) {
        for (const viewer of viewers) Object.assign(viewer, { screenBytes: 0, delays: [] });
        const [ownCpu, postgresCpu, steps] = [watchCpu([pid]), watchCpu(postgres()), activity.steps];
        await sleep(STEP_MS);
        if (viewers.some(({ hasScreen, screenBytes }) => hasScreen && screenBytes === 0)) {
          activity.faults.push("A viewer got no picture");
        }
        const delays = viewers.flatMap((viewer) => viewer.delays);
        figures.push({
          cpu: ownCpu(),
          "postgres-cpu": postgresCpu(),
          memory: memoryMb([pid]).all,
          "postgres-memory": memoryMb(postgres()).all,
          "delay-p95": percentile(delays, 0.95),
          steps: (1000 * (activity.steps - steps)) / STEP_MS,
        });
      }
      activity.growing = true;
      if (activity.links !== tasks.length) activity.faults.push(`${activity.links} links were opened`);
      if (activity.faults.length > 0) throw new Error(`It did not hold: ${[...new Set(activity.faults)].join("; ")}`);
      return figures;
    },

    async stop(): Promise<void> {
      over.abort();
      await orchestrator.stop();
      desks.close();
    },
  };
}
