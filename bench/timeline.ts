import { linkSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { recordingApi } from "@deskhand/protocol";
import { chromium, type Page } from "@playwright/test";
import pg from "pg";
import { findChromium } from "../e2e/testing/chromium.ts";
import type { TestServer } from "../e2e/testing/server.ts";
import { TimelinePage } from "../e2e/testing/timeline-page.ts";
import { readSettings } from "../orchestrator/src/base/settings/settings.ts";
import { ensureServer } from "../orchestrator/src/host/postgres/server.ts";
import { VIDEOS_FOLDER } from "../orchestrator/src/services/storage/videos.ts";
import { machineAtRest } from "./machine.ts";
import { type Benchmark, compare } from "./results.ts";

const HOUR_MS = 3_600_000;
const START = Date.now() - 11 * HOUR_MS;
const ENTRY_MS = 3000;
const TURN_MS = 600_000;
const ROUNDS = 10;
/** Shares of the bar, far enough apart that each needs another segment and another part of the thread. */
const SEEKS = [0.13, 0.87, 0.31];

interface Sample {
  taskId: string;
  id: string;
  durationMs: number;
}

/** One real segment of a busy terminal. */
async function recordSample(server: TestServer): Promise<Sample> {
  const task = await server.startTask("$ for n in $(seq 200); do date +%N; sleep 0.25; done");
  await task.settled();
  await task.act("stop");
  await task.until(({ settled, sandbox }) => settled && sandbox.state === "stopped");
  const [segment] = (await server.api.call(recordingApi.segments, { task: task.id })).segments;
  if (!segment) throw new Error("Nothing was recorded");
  return { taskId: task.id, ...segment };
}

/** A task that worked this long, with an entry every three seconds, and the sample as each of its segments. */
async function addWork(server: TestServer, pool: pg.Pool, sample: Sample, hours: number): Promise<string> {
  const { id } = await server.startTask("Work on", { start: false });
  const each = (ms: number) => `generate_series(1, ${Math.ceil((hours * HOUR_MS) / ms)}) n,
    lateral (select to_timestamp(0) + (${START} + (n - 1)::bigint * ${ms}) * interval '1 ms') as _ (at)`;
  await pool.query("delete from entries where task_id = $1", [id]);
  await pool.query(
    `insert into entries (task_id, seq, key, id, text, detail, open, created_at)
     select $1, n, 'desk:' || n, n, E'npm test\n' || repeat('A line of output. ', 20),
       case when n % ${TURN_MS / ENTRY_MS} = 1 then '{"kind": "message", "author": "person", "mode": "queue", "delivery": "delivered"}'
         when n % 3 = 0 then '{"kind": "reply"}'
         else jsonb_build_object('kind', 'tool', 'tool', jsonb_build_object('title', 'npm test', 'diffs', '[]'::jsonb,
           'kind', case when n % 5 = 0 then 'edit' else 'execute' end,
           'status', case when n % 97 = 0 then 'failed' else 'completed' end)) end, false, at
     from ${each(ENTRY_MS)}`,
    [id],
  );
  await pool.query(
    `insert into turns (id, task_id, number, stage, state, prompt_id, attempt, restarted, outcome, started_at, ended_at)
     select $1 || n, $1, n, 'implementing', 'concluded', n, 1, false, 'completed', at, at + interval '${TURN_MS} ms'
     from ${each(TURN_MS)}`,
    [id],
  );
  const { rows } = await pool.query<{ started_at: Date }>(
    `insert into recording_segments
     select (jsonb_populate_record(sample, jsonb_build_object('task_id', $1::text, 'started_at', at))).*
     from (select * from recording_segments where task_id = $2 order by started_at limit 1) as first,
       lateral (select row(first.*)::recording_segments) as __ (sample), ${each(sample.durationMs)}
     returning started_at`,
    [id, sample.taskId],
  );
  const folder = join(server.home, VIDEOS_FOLDER);
  mkdirSync(join(folder, id));
  for (const row of rows)
    linkSync(join(folder, sample.taskId, sample.id), join(folder, id, `${Number(row.started_at)}`));
  return id;
}

/** Times an action until the bar has its marks, and the picture and the thread both show the address's moment. */
async function untilShown(page: Page, action: () => Promise<unknown>): Promise<number> {
  const [began, before] = [performance.now(), page.url()];
  await action();
  await page.waitForFunction(
    ([before, start, entryMs]) => {
      const seq = Math.floor((Number(new URLSearchParams(location.search).get("at")) - start) / entryMs) + 1;
      const parts = ["[data-mark]", "[role=img][aria-busy=false] video", `[aria-current=time][data-seq="${seq}"]`];
      return location.href !== before && parts.every((part) => document.querySelector(part));
    },
    [before, START, ENTRY_MS] as const,
  );
  return performance.now() - began;
}

/** A timeline of ten hours against one of an hour, in Chromium, the two taking turns. */
export const timeline: Benchmark = {
  names: ["timeline"],
  async run({ startServer, say }) {
    say("timeline: recording a sample");
    const server = await startServer({ DESKHAND_TASK_RECORDING_MB: "10000" });
    const sample = await recordSample(server);
    const pool = new pg.Pool(await ensureServer({ ...readSettings(server.env), durable: true }));
    const browser = await chromium.launch(findChromium());
    try {
      const sideOf = async (hours: number) => {
        return { hours, id: await addWork(server, pool, sample, hours), open: [] as number[], seek: [] as number[] };
      };
      const [long, short] = [await sideOf(10), await sideOf(1)];
      await pool.query("vacuum analyze entries, turns, recording_segments");
      const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
      await server.signIn(page);
      await machineAtRest();
      for (let round = 0; round < ROUNDS; round++) {
        for (const { hours, id, open, seek } of [long, short]) {
          const at = START + Math.round(hours * HOUR_MS * (0.5 + round / 100));
          open.push(await untilShown(page, () => page.goto(`${server.url}/tasks/${id}?at=${at}`)));
          for (const share of SEEKS) {
            const point = await new TimelinePage(page).point(share + round / 100);
            seek.push(await untilShown(page, () => page.mouse.click(...point)));
          }
        }
      }
      return (["open", "seek"] as const).map((what) =>
        compare(`timeline:${what}`, "ms", long[what], short[what], "at most 2"),
      );
    } finally {
      await browser.close();
      await pool.end();
    }
  },
};
