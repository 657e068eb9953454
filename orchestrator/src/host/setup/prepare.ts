import { mkdir } from "node:fs/promises";
import { totalmem } from "node:os";
import { assets } from "../../base/assets.ts";
import { messageOf, UserError } from "../../base/errors.ts";
import type { Report } from "../programs/progress.ts";
import type { Make } from "../runtime/docker/container-options.ts";
import { type EngineInfo, inspectEngine } from "../runtime/docker/engine-info.ts";
import type { System } from "../runtime/runtime.ts";
import { type Engine, type EngineOptions, ensureEngine } from "./engine.ts";
import { ensureBase, ensureImage, type ImageOptions, planFor } from "./image.ts";
import type { ImageSources } from "./image-plan.ts";
import { checkOciRuntime, chooseProfile } from "./profile.ts";
import { checkMemory } from "./resources.ts";

export interface PrepareOptions extends EngineOptions {
  report: Report;
  ociRuntime?: string;
  /** By default, the recipe and the `desk` that ship with this code. */
  sources?: ImageSources;
}

export interface Prepared extends Required<Make> {
  engine: Engine;
  system: System;
  /** Lets go of the image and the engine. */
  release(): Promise<void>;
}

/** Gets everything ready for sandboxes to run, skipping what is already done. */
export async function prepare(options: PrepareOptions): Promise<Prepared> {
  const { engine, release } = await openEngine(options);
  try {
    const build = await describeBuild(engine, options);
    const { cache, info, plan, report } = build;
    const { ociRuntime } = options;
    checkOciRuntime(info, ociRuntime);
    const { image, release: releaseImage } = await ensureImage(build);
    const { profile, host } = await chooseProfile({ engine, info, base: plan.base, image, cache, ociRuntime, report });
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

/** Does only the slow part of `prepare`, which needs no built code. */
export async function prepareBase(options: PrepareOptions): Promise<void> {
  const { engine, release } = await openEngine(options);
  try {
    await ensureBase(await describeBuild(engine, options));
  } finally {
    await release();
  }
}

async function openEngine(options: PrepareOptions): ReturnType<typeof ensureEngine> {
  checkMemory("This machine", totalmem() / 2 ** 20);
  await mkdir(options.cache, { recursive: true }).catch((error: unknown) => {
    throw new UserError("cache_unusable", `Set DESKHAND_CACHE to a folder that you can write (${messageOf(error)}).`);
  });
  return ensureEngine(options);
}

async function describeBuild(engine: Engine, options: PrepareOptions): Promise<ImageOptions & { info: EngineInfo }> {
  const { cache, report, sources = assets } = options;
  const info = await inspectEngine(engine);
  checkMemory("The Docker engine", info.memoryMb);
  return { engine, info, plan: planFor(engine, info.architecture, sources.recipe), sources, cache, report };
}
