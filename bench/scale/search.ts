import { join } from "node:path";
import { type Client, projectApi, searchApi } from "@deskhand/protocol";
import pg from "pg";
import { makeUpstream } from "../../e2e/testing/upstream.ts";
import { machineAtRest } from "../machine.ts";
import { type Benchmark, compare } from "../results.ts";
import { addHistory } from "./history.ts";
import { startOrchestrator } from "./orchestrator.ts";

const WARM_UP = 10;
const ROUNDS = 40;

/** Each has as many matches at both sizes, so only the finding can differ. */
const SEARCHES = {
  title: { text: "totals page", matches: 20 },
  everywhere: { text: "reply", matches: 20 },
  some: { text: "refund", matches: 20 },
  rare: { text: "reply ticket777x", matches: 1 },
  japanese: { text: "請求書の合計", matches: 20 },
  never: { text: "even odd", matches: 0 },
  absent: { text: "okapi", matches: 0 },
};

/** Gives each entry twenty words of 30,000, the commoner ones more often, beside those that are searched for. */
async function addWords(pool: pg.Pool): Promise<void> {
  await pool.query(`
    select setseed(0.5);
    update entries set revision = 2, text = concat_ws(' ', 'A reply:',
      (select string_agg(left(md5(floor(30000 ^ random())::text), 8), ' ') from generate_series(seq - 19, seq)),
      case when seq = 3 then 'ticket' || number || 'x' end,
      case when seq = 4 then (array['even', 'odd'])[1 + number % 2] end,
      case when seq = 5 and number % 40 = 0 then 'refund' end,
      case when seq = 6 and number % 10 = 0 then '請求書の合計を直しました' end)
    from tasks where tasks.id = task_id`);
}

async function prepare(tasks: number, say: (line: string) => void, undos: (() => Promise<void>)[]): Promise<Client> {
  const { api, folder, database, stop } = await startOrchestrator();
  const pool = new pg.Pool(database);
  undos.push(() => pool.end(), stop);
  const { path } = makeUpstream(join(folder, "shop.git"), { "README.md": "# Shop\n" });
  const { id } = await api.call(projectApi.create, { body: { name: "shop", repositories: [{ url: path }] } });
  await addHistory(pool, id, tasks, 10);
  await addWords(pool);
  const began = performance.now();
  for (let complete = false; !complete; )
    ({ complete } = await api.call(searchApi.tasks, { query: { text: "okapi" } }));
  say(`scale-search: ${tasks} tasks were indexed in ${Math.round((performance.now() - began) / 1000)} s`);
  await pool.query("vacuum analyze tasks, entries, search_terms");
  return api;
}

/** Ten times the tasks and entries, against the smaller installation, the two taking turns. */
export const search: Benchmark = {
  names: ["scale-search"],
  async run({ say }) {
    const undos: (() => Promise<void>)[] = [];
    try {
      const sides = [await prepare(10_000, say, undos), await prepare(1000, say, undos)];
      await machineAtRest();
      const results = [];
      for (const [name, { text, matches }] of Object.entries(SEARCHES)) {
        const times = sides.map((): number[] => []);
        for (let round = -WARM_UP; round < ROUNDS; round++) {
          for (const [side, api] of sides.entries()) {
            const began = performance.now();
            const found = await api.call(searchApi.tasks, { query: { text } });
            if (round >= 0) times[side]?.push(performance.now() - began);
            if (found.matches.length !== matches) throw new Error(`"${text}" found ${found.matches.length} tasks`);
          }
        }
        results.push(compare(`scale-search:${name}`, "ms", times[0] ?? [], times[1] ?? [], "at most 2"));
      }
      return results;
    } finally {
      for (const undo of undos) await undo();
    }
  },
};
