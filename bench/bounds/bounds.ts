import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { defaultProjectSettings, pathOf, projectApi, scopes, taskApi } from "@deskhand/protocol";
import { makeUpstream } from "../../e2e/testing/upstream.ts";
import { machineAtRest } from "../machine.ts";
import { type Benchmark, type Context, compare, type Result } from "../results.ts";
import type { Hold } from "../scale/holds.ts";
import { type Orchestrator, startOrchestrator } from "../scale/orchestrator.ts";
import { apiTrials, type Trial } from "./trials.ts";
import { yamlTrials } from "./yaml-trials.ts";

/** The server dies if it needs more heap than this, and a request that takes longer fails the benchmark. */
const CAPS = { heapMb: 512, seconds: 300 };
const FIGURES = {
  heldMs: { name: "held", target: "under 1000 ms", heading: "These held the server longest:" },
  busyMs: { name: "held-cpu", target: "under 1000 ms", heading: "The same, in processor time:" },
  tookMs: { name: "answered", target: undefined, heading: "These took longest to answer:" },
};
const REFUSALS = [400, 413, 431];
const SHOWN = 8;

interface Outcome extends Trial, Hold {
  status: number;
  tookMs: number;
}

const isOrdinary = ({ kind }: Trial) => kind === "ordinary";
const nameOf = ({ route, what }: Trial) => `${route.method} ${route.path}, ${what}`;

async function addProject({ api, folder }: Orchestrator, name: string, tasks: number) {
  const { path } = makeUpstream(join(folder, `${name}.git`), { "README.md": "# Shop\n" });
  const { id: project } = await api.call(projectApi.create, { body: { name, repositories: [{ url: path }] } });
  const add = () => api.call(taskApi.create, { project, body: { prompt: "Mend the totals", start: false } });
  const { id: task } = await add();
  for (let count = 1; count < tasks; count++) await add();
  return { project, task, scope: scopes.project(project) };
}

async function attempt(server: Orchestrator, params: object, trial: Trial): Promise<Outcome> {
  const { query, body, raw = JSON.stringify(body) } = trial.make();
  const absent = Object.fromEntries([...trial.route.path.matchAll(/:(\w+)/g)].map(([, name]) => [name, "absent"]));
  await server.longestHold();
  const began = performance.now();
  // A server that refuses a body unread may close the connection before it is all sent.
  const status = await fetch(server.url + pathOf(trial.route, { ...absent, ...params, query }), {
    method: trial.route.method,
    headers: { authorization: `Bearer ${server.token}`, ...(raw && { "content-type": "application/json" }) },
    body: raw,
    signal: AbortSignal.timeout(CAPS.seconds * 1000),
  }).then(
    (response) => response.arrayBuffer().then(() => response.status),
    (error) => (["EPIPE", "ECONNRESET"].includes(error.cause?.code) ? 413 : Promise.reject(error)),
  );
  const [tookMs, hold] = [performance.now() - began, await server.longestHold()];
  return { ...trial, ...hold, status, tookMs };
}

/** Takes away what a request made, so that its work in the background is not put down to later ones. */
async function tidy({ api }: Orchestrator, kept: { project: string; task: string }): Promise<void> {
  for (const { id } of await api.call(projectApi.list, {})) {
    if (id !== kept.project) await api.call(projectApi.remove, { project: id });
  }
  for (const { id } of await api.call(taskApi.list, {}))
    if (id !== kept.task) await api.call(taskApi.remove, { task: id });
  await api.call(projectApi.update, { project: kept.project, body: { settings: defaultProjectSettings } });
}

async function requests(server: Orchestrator, say: Context["say"]): Promise<Result[]> {
  // It stands for every forge, provider, integration and repository.
  const nobody = createServer((_, response) => response.writeHead(404).end());
  await once(nobody.listen(0, "127.0.0.1").unref(), "listening");
  const origin = `http://127.0.0.1:${(nobody.address() as AddressInfo).port}`;
  const params = await addProject(server, "shop", 1);
  const trials = [...apiTrials(origin, projectApi.create), ...yamlTrials];
  say(`request-bounds: ${trials.length} requests, to a server with ${CAPS.heapMb} MB of heap`);
  await machineAtRest();
  const outcomes: Outcome[] = [];
  for (const trial of trials) {
    const outcome = await attempt(server, params, trial).catch((cause) => {
      throw new Error(`${nameOf(trial)} failed`, { cause });
    });
    outcomes.push(outcome);
    if (outcome.status === 200) await tidy(server, params);
  }

  const figures = (["heldMs", "busyMs", "tookMs"] as const).map((figure) => {
    const { name, target, heading } = FIGURES[figure];
    const sorted = outcomes.toSorted((a, b) => b[figure] - a[figure]);
    const [ordinary, hard] = [sorted.filter(isOrdinary), sorted.filter((each) => !isOrdinary(each))];
    say(heading);
    for (const each of hard.slice(0, SHOWN)) say(`  ${Math.round(each[figure])} ms: ${nameOf(each)}`);
    const longest = ([first]: Outcome[]) => [first?.[figure] ?? Number.NaN];
    return compare(`request-bounds:${name}`, "ms", longest(hard), longest(ordinary), target);
  });
  const peakKb = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))?.[1];
  say(`The server's memory peaked at ${Math.round(Number(peakKb) / 1024)} MB.`);
  const wrong = outcomes.filter(({ kind, status }) => (kind === "past" ? !REFUSALS.includes(status) : status === 500));
  if (wrong.length > 0) throw new Error(wrong.map((each) => `${nameOf(each)}: answered ${each.status}`).join("\n"));
  return figures;
}

async function deletion(server: Orchestrator): Promise<Result> {
  const times: number[][] = [[], []];
  for (let round = 0; round < 3; round++) {
    for (const [side, tasks] of [200, 20].entries()) {
      const { project } = await addProject(server, `deleted-${round}-${side}`, tasks);
      await machineAtRest();
      const began = performance.now();
      await server.api.call(projectApi.remove, { project });
      times[side]?.push(performance.now() - began);
    }
  }
  return compare("delete-project", "ms", times[0] ?? [], times[1] ?? [], "under 2000 ms");
}

export const bounds: Benchmark = {
  names: ["request-bounds", "delete-project"],
  async run({ say }, wanted) {
    // No desk listens, so one sandbox at a time is left to fail to start.
    const server = await startOrchestrator({
      NODE_OPTIONS: `--max-old-space-size=${CAPS.heapMb}`,
      DESKHAND_MAX_AWAKE: "1",
      DESKHAND_LOG_LEVEL: "error",
    });
    try {
      const deleting = wanted.has("delete-project") ? [await deletion(server)] : [];
      return [...deleting, ...(wanted.has("request-bounds") ? await requests(server, say) : [])];
    } finally {
      await server.stop();
    }
  },
};
