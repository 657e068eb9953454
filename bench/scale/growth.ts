import { join } from "node:path";
import { boardApi, projectApi, taskApi, threadApi, usageApi } from "@deskhand/protocol";
import pg from "pg";
import { makeUpstream } from "../../e2e/testing/upstream.ts";
import { createDb } from "../../orchestrator/src/base/db/db.ts";
import { createBus } from "../../orchestrator/src/base/events/bus.ts";
import { createTransact } from "../../orchestrator/src/base/events/transact.ts";
import { createLog } from "../../orchestrator/src/base/log.ts";
import { sweepTasks } from "../../orchestrator/src/engine/reconciler/sweep.ts";
import { machineAtRest } from "../machine.ts";
import { type Benchmark, compare } from "../results.ts";
import { addHistory, TALKATIVE as task } from "./history.ts";
import { startOrchestrator } from "./orchestrator.ts";

const WARM_UP = 10;
const ROUNDS = 40;
const NAMES = ["scale-board", "scale-thread", "scale-sweep"] as const;

type Work = Record<(typeof NAMES)[number], () => Promise<unknown>>;

async function prepare(tasks: number, entries: number, defer: (undo: () => Promise<void>) => void): Promise<Work> {
  const { api, folder, database, stop } = await startOrchestrator();
  defer(stop);
  const pool = new pg.Pool(database);
  defer(() => pool.end());
  const { path } = makeUpstream(join(folder, "shop.git"), { "README.md": "# Shop\n" });
  const { id: project } = await api.call(projectApi.create, { body: { name: "shop", repositories: [{ url: path }] } });
  await addHistory(pool, project, tasks, entries);
  const db = createDb(pool);
  const world = { db, transact: createTransact(db, createBus()), log: createLog("warn") };
  return {
    // What the page asks for, with the sidebar's two lists.
    async "scale-board"() {
      await api.call(boardApi.cards, { project, query: {} });
      await api.call(boardApi.counts, { project });
      await api.call(taskApi.list, { query: { limit: 100 } });
      await api.call(taskApi.needs, {});
    },
    async "scale-thread"() {
      await api.call(taskApi.show, { task });
      await api.call(usageApi.task, { task });
      await api.call(threadApi.page, { task, query: {} });
      await api.call(threadApi.page, { task, query: { before: entries / 2 } });
    },
    "scale-sweep": () => sweepTasks(world, () => {}),
  };
}

/** Ten times the tasks and entries, against the smaller installation, the two taking turns. */
export const growth: Benchmark = {
  names: [...NAMES],
  async run({ say }, wanted) {
    const undos: (() => Promise<void>)[] = [];
    const defer = (undo: () => Promise<void>) => void undos.unshift(undo);
    try {
      say("scale: 10,000 tasks and a thread of 100,000 entries, against a tenth of each");
      const sides = [await prepare(10_000, 100_000, defer), await prepare(1000, 10_000, defer)];
      await machineAtRest();
      const results = [];
      for (const name of NAMES.filter((each) => wanted.has(each))) {
        const times = sides.map((): number[] => []);
        for (let round = -WARM_UP; round < ROUNDS; round++) {
          for (const [side, work] of sides.entries()) {
            const began = performance.now();
            await work[name]();
            if (round >= 0) times[side]?.push(performance.now() - began);
          }
        }
        results.push(compare(name, "ms", times[0] ?? [], times[1] ?? [], "at most 2"));
      }
      return results;
    } finally {
      for (const undo of undos) await undo();
    }
  },
};
