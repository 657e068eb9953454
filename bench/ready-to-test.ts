import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { projectApi, STARTUP_PATH, taskApi } from "@deskhand/protocol";
import { addPreparedProject } from "../e2e/testing/environment.ts";
import type { TestServer } from "../e2e/testing/server.ts";
import { TestTask } from "../e2e/testing/task.ts";
import type { Upstream } from "../e2e/testing/upstream.ts";
import { machineAtRest } from "./machine.ts";
import { type Benchmark, compare } from "./results.ts";

const TARGETS = { "ready-to-test": 0.5, "ready-to-test-spare": 0.1 };
const ROUNDS = 3;
const MIN_FILES = 20_000;

/** Those of an ordinary web app. */
const DEPENDENCIES = {
  "@types/node": "22.10.2",
  "@types/react": "19.0.2",
  "date-fns": "4.1.0",
  eslint: "9.17.0",
  "eslint-config-next": "15.5.9",
  next: "15.5.9",
  react: "19.0.0",
  "react-dom": "19.0.0",
  tailwindcss: "3.4.17",
  typescript: "5.7.2",
  zod: "3.24.1",
};

const TEST = `const { equal } = require("node:assert");
const { test } = require("node:test");
const { formatISO } = require("date-fns/formatISO");
const { createElement } = require("react");
const { renderToStaticMarkup } = require("react-dom/server");

test("a date is shown", () => {
  const day = formatISO(new Date(2024, 1, 29), { representation: "date" });
  equal(renderToStaticMarkup(createElement("time", null, day)), "<time>2024-02-29</time>");
});
`;

const STARTUP = "npm install\n";
const SETTINGS = { startupHoldSeconds: 600 };

/** The lockfile is made now, from whichever registry this machine uses. */
async function makeApp(): Promise<Record<string, string>> {
  const manifest = JSON.stringify({ name: "shop", scripts: { test: "node shop.test.js" }, dependencies: DEPENDENCIES });
  const cwd = await mkdtemp(join(tmpdir(), "deskhand-bench-"));
  try {
    await writeFile(join(cwd, "package.json"), manifest);
    await promisify(execFile)(
      "npm",
      ["install", "--package-lock-only", "--no-audit", "--no-omit-lockfile-registry-resolved"],
      { cwd },
    );
    const lock = await readFile(join(cwd, "package-lock.json"), "utf8");
    return {
      "package.json": manifest,
      "package-lock.json": lock,
      "shop.test.js": TEST,
      ".gitignore": "node_modules\n",
    };
  } finally {
    await rm(cwd, { recursive: true });
  }
}

/** From `task new` until the agent's `npm test` has passed. The sandbox shares this machine's clock. */
async function timeToTest(server: TestServer, project: { name: string; upstream: Upstream }, spare?: string) {
  await machineAtRest();
  const began = Date.now();
  const made = await server.json("task", "new", project.name, "$ npm test && date +passed-at-%s%3N", "--no-plan");
  const task = new TestTask(server, made, project.upstream);
  const { text } = await task.entry((entry) => entry.kind === "tool" && /^(completed|failed)$/.test(entry.tool.status));
  const passedAt = Number(/passed-at-(\d+)/.exec(text)?.[1]);
  if (!passedAt) throw new Error(`The test did not pass: ${text}`);
  if (spare && (await task.show()).sandbox.runtimeId !== spare) throw new Error("The task did not get the spare");
  const files = Number(await task.sh("find node_modules -type f | wc -l"));
  if (files < MIN_FILES) throw new Error(`The dependencies are only ${files} files`);
  await server.api.call(taskApi.remove, { task: task.id });
  return passedAt - began;
}

/** Each round takes the baseline and then our measures, so that both sides meet the same machine. */
export const readyToTest: Benchmark = {
  names: Object.keys(TARGETS),
  async run({ startServer, say }, wanted) {
    const files = await makeApp();
    const server = await startServer();
    const upstream = server.upstream(files);
    upstream.commit("helix-specs", { [STARTUP_PATH]: STARTUP });
    const bare = await server.addProject({ upstream, settings: SETTINGS });
    say("ready-to-test: building the environment");
    const prepared = await addPreparedProject(server, {
      files,
      setup: "npm ci\n",
      startup: STARTUP,
      settings: SETTINGS,
    });

    /** No spare may be starting under another measure, so the server runs with none between these. */
    async function withSpare(): Promise<number> {
      const restart = async (spares: string) => {
        await server.stop();
        server.env.DESKHAND_SPARES = spares;
        await server.start();
      };
      await restart("1");
      await server.api.call(projectApi.warm, { project: prepared.id });
      const elapsed = await timeToTest(server, prepared, await server.spare(prepared.id));
      await restart("0");
      return elapsed;
    }

    const baseline: number[] = [];
    const samples: Record<string, number[]> = { "ready-to-test": [], "ready-to-test-spare": [] };
    for (let round = 1; round <= ROUNDS; round++) {
      say(`ready-to-test: round ${round} of ${ROUNDS}`);
      baseline.push(await timeToTest(server, bare));
      if (wanted.has("ready-to-test")) samples["ready-to-test"]?.push(await timeToTest(server, prepared));
      if (wanted.has("ready-to-test-spare")) samples["ready-to-test-spare"]?.push(await withSpare());
    }
    return Object.entries(TARGETS).map(([name, most]) =>
      compare(name, "ms", samples[name] ?? [], baseline, `at most ${most}`),
    );
  },
};
