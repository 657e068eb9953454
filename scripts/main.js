// The npm scripts. This runs before anything is installed, so it and its imports use only Node itself.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { install } from "./install.js";
import { Exit, root, run, typescript } from "./run.js";

const [name = "", ...args] = process.argv.slice(2);
const progress = { asProgress: true };

/** @param {string[]} options */
async function build(...options) {
  console.error("Building…");
  await run(["turbo", "run", "build", ...options], progress);
}

/** In a fresh clone the image's heavy part takes longest, so it is made while the code compiles. */
async function setUp() {
  const isFresh = (await install()) || !existsSync(join(root, "orchestrator", "dist"));
  const results = await Promise.allSettled([
    build(),
    isFresh && run(typescript("scripts/image.ts", "--base"), progress),
  ]);
  for (const result of results) if (result.status === "rejected") throw result.reason;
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
    await install();
    await build(...args);
  },
  async image() {
    await install();
    await build("--filter=@deskhand/desktop-image");
    await run(typescript("scripts/image.ts", ...args));
  },
  async check() {
    await install();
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
    await install();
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
