// The npm scripts. This runs before anything is installed, so it and its imports use only Node itself.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { stepsOf } from "../orchestrator/src/host/progress/steps.js";
import { watchSteps } from "../orchestrator/src/host/progress/watch.js";
import { build } from "./build.js";
import { install, isInstalled } from "./install.js";
import { Exit, root, run, typescript } from "./run.js";

const [name = "", ...args] = process.argv.slice(2);

const installPackages = () => watchSteps(["npm"], (steps) => steps.run("npm", install));

/** @param {string[]} options */
const buildAloud = (...options) => run(["turbo", "run", "build", ...options], { asProgress: true });

/** A fresh clone's machine is checked before the code is built, and its image is made meanwhile. */
async function setUp() {
  if (isInstalled() && existsSync(join(root, "web", "out"))) {
    return watchSteps(["build"], (steps) => steps.run("build", build));
  }
  const { DESKHAND_RUNTIME, DATABASE_URL, DESKHAND_DATABASE_URL_FILE } = process.env;
  const hasDatabase = !!(DATABASE_URL || DESKHAND_DATABASE_URL_FILE);
  await watchSteps(
    stepsOf({ isCheckout: true, hasCluster: DESKHAND_RUNTIME === "kubernetes", hasDatabase }),
    (steps) => {
      steps.number();
      return steps.run("npm", install);
    },
  );
  await run(typescript("scripts/set-up.ts", `${process.uptime()}`), { asProgress: true });
}

/** @type {Record<string, () => Promise<unknown>>} */
const scripts = {
  async start() {
    await setUp();
    // In this very process, so that signals and the exit status need no go-between.
    process.argv.splice(1, Infinity, join(root, "bin", "deskhand.js"), "serve", ...args);
    await import("../bin/deskhand.js");
  },
  async dev() {
    await setUp();
    const image = ["--include", "desktop-image/dist/**", "--include", "desktop-image/recipe/**"];
    await Promise.all([
      run(["turbo", "watch", "build"]),
      run(["tsx", "watch", "--clear-screen=false", ...image, "orchestrator/src/app/cli/main.ts", "serve", ...args]),
    ]);
  },
  async build() {
    await installPackages();
    await buildAloud(...args);
  },
  async image() {
    await installPackages();
    await buildAloud("--filter=@deskhand/desktop-image");
    await run(typescript("scripts/image.ts", ...args));
  },
  async check() {
    await installPackages();
    await run(["biome", "check", "."]);
    await run(typescript("scripts/check-layers.ts"));
    await run(["turbo", "run", "typecheck", "--continue"]);
    await run(["tsc"]);
  },
  async test() {
    await setUp();
    await run(typescript("scripts/test.ts"));
  },
  async "test:all"() {
    await setUp();
    await run(typescript("scripts/test.ts"), { env: { DESKHAND_TEST_ALL: "1" } });
  },
  async "test:hosts"() {
    await installPackages();
    await run(["playwright", "test", "--config=e2e/hosts", ...args]);
  },
  async bench() {
    await setUp();
    await run(typescript("scripts/bench.ts", ...args));
  },
};

try {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    throw new Error(`Deskhand needs Node 20.19 or later, and this is ${process.versions.node}.`);
  }
  const script = scripts[name];
  if (!script) throw new Error(`There is no script "${name}". Choose from: ${Object.keys(scripts).join(", ")}.`);
  await script();
} catch (error) {
  if (!(error instanceof Exit)) console.error(error instanceof Error ? error.message : error);
  process.exitCode = error instanceof Exit ? error.status : 1;
}
