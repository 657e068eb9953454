import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { totalmem } from "node:os";
import { join } from "node:path";
import { allOf } from "@deskhand/protocol/link";
import { assets } from "../../base/assets.ts";
import { messageOf, UserError } from "../../base/errors.ts";
import { requestRoot } from "../programs/privileges.ts";
import type { Report } from "../programs/progress.ts";
import { missingPackages } from "../programs/system-packages.ts";
import type { Steps } from "../progress/watch.js";
import type { Make } from "../runtime/docker/container-options.ts";
import { inspectEngine } from "../runtime/docker/engine-info.ts";
import type { System } from "../runtime/runtime.ts";
import { type Engine, type EngineOptions, findEngine, holdEngine } from "./engine.ts";
import { ENGINE_PROGRAMS, privateEngineIn, START_PURPOSE } from "./engine-private.ts";
import { ensureImage, planFor, readyBase } from "./image.ts";
import { BOOTSTRAP_PURPOSE, missingBootstrapPackages } from "./image-bootstrap.ts";
import type { ImageSources } from "./image-plan.ts";
import { checkOciRuntime, chooseProfile } from "./profile.ts";
import { checkMemory, checkRoomToBuild } from "./resources.ts";

type EngineSteps = Pick<Steps, "number" | "expect" | "onStop"> & {
  run<T>(name: "engine" | "image" | "probe", work: (report: Report) => Promise<T>): Promise<T>;
};

export interface PrepareOptions extends EngineOptions {
  /** Without these, each piece of slow work is named to `report`. */
  steps?: EngineSteps;
  report?: Report;
  ociRuntime?: string;
  /** By default, the recipe and the `desk` that ship with this code. */
  sources?: ImageSources;
  /** Runs beside the heavy part of the image, once nothing is left to refuse or to ask. `desk` is read after it. */
  alongside?(): Promise<unknown>;
}

export interface Prepared extends Required<Make> {
  engine: Engine;
  system: System;
  /** Lets go of the image and the engine. */
  release(): Promise<void>;
}

/** The usual time of the image's step when it has only desk to add. */
const DESK_SECONDS = 5;

/** Gets everything ready for sandboxes to run, skipping what is already done. */
export async function prepare(options: PrepareOptions): Promise<Prepared> {
  const { cache, ociRuntime, sources = assets, report = () => {}, steps = unwatched(report), alongside } = options;
  await checkMachine(cache);
  const engine = await findEngine(options);
  const toInstall = await askForEngine(engine, cache);
  if (toInstall.length > 0) steps.number();

  let release = async () => {};
  steps.onStop(() => release());
  try {
    const { info, plan, buildBase } = await steps.run("engine", async (report) => {
      ({ release } = await holdEngine(engine, { cache, report }));
      const info = await inspectEngine(engine);
      checkMemory("The Docker engine", info.memoryMb);
      checkOciRuntime(info, ociRuntime);
      const plan = planFor(engine, info.architecture, sources.recipe);
      return { info, plan, buildBase: await readyBase({ engine, plan, sources, cache, report }) };
    });
    if (buildBase) steps.number();
    else steps.expect("image", DESK_SECONDS);

    const others = alongside?.();
    if (!buildBase) await others;
    const [, { image, release: releaseImage }] = await allOf([
      others,
      steps.run("image", async (report) => {
        await allOf([buildBase?.(report), others]);
        return ensureImage({ engine, plan, sources, cache, report });
      }),
    ]);
    const { profile, host } = await steps.run("probe", (report) =>
      chooseProfile({ engine, info, base: plan.base, image, cache, ociRuntime, report }),
    );
    return {
      engine,
      image,
      profile,
      host,
      system: { image: plan.base, architecture: plan.architecture },
      release() {
        releaseImage();
        return release();
      },
    };
  } catch (error) {
    await release();
    throw error;
  }
}

async function checkMachine(cache: string): Promise<void> {
  checkMemory("This machine", totalmem() / 2 ** 20);
  await mkdir(cache, { recursive: true }).catch((error: unknown) => {
    throw new UserError("cache_unusable", `Set DESKHAND_CACHE to a folder that you can write (${messageOf(error)}).`);
  });
}

/** A private engine that has never run means several uses of sudo, so they are asked for at once. Returns its packages. */
async function askForEngine({ isPrivate }: Engine, cache: string): Promise<string[]> {
  if (!isPrivate || existsSync(join(privateEngineIn(cache).folder, "data"))) return [];
  await checkRoomToBuild(cache);
  const packages = [...missingPackages(ENGINE_PROGRAMS), ...missingBootstrapPackages()];
  await requestRoot([START_PURPOSE, BOOTSTRAP_PURPOSE], packages);
  return packages;
}

function unwatched(report: Report): EngineSteps {
  return { run: (_, work) => work(report), number() {}, expect() {}, onStop() {} };
}
