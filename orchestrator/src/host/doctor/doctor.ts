import { assets } from "../../base/assets.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { type EngineInfo, inspectEngine } from "../runtime/docker/engine-info.ts";
import { openImages } from "../runtime/docker/images.ts";
import { type Engine, findEngine } from "../setup/engine.ts";
import { planFor } from "../setup/image.ts";
import { desktopTag } from "../setup/image-plan.ts";
import { BUILD_DISK_MB, freeDiskMb, gigabytes, LEAST_MEMORY_MB } from "../setup/resources.ts";
import { type Check, explain, failing, passing } from "./check.ts";
import { checkHost } from "./host.ts";
import { checkProfile } from "./profile.ts";
import { checkSandbox } from "./sandbox.ts";

export interface Diagnosis {
  ok: boolean;
  engine: { host: string | null };
  checks: Check[];
}

/** Names what is missing, and its remedy. Needs no server, and installs nothing. */
export async function runDoctor(settings: Settings): Promise<Diagnosis> {
  const [host, sandboxes] = await Promise.all([checkHost(settings), checkSandboxes(settings)]);
  const checks = [...host, ...sandboxes.checks];
  return { ok: checks.every((check) => check.ok), engine: { host: sandboxes.host }, checks };
}

async function checkSandboxes(settings: Settings): Promise<{ host: string | null; checks: Check[] }> {
  if (settings.kubernetes) return (await import("./cluster.ts")).checkCluster(settings.kubernetes);
  let engine: Engine;
  try {
    engine = await findEngine(settings);
  } catch (error) {
    return { host: settings.dockerHost ?? null, checks: [explain("engine", error)] };
  }
  const { host } = engine;
  const info = await inspectEngine(engine).catch(() => undefined);
  if (!info) {
    const remedy = "Run `npm start`. It installs and starts a private engine.";
    return { host, checks: [failing("engine", "No Docker engine is running", remedy)] };
  }
  const memory = `The engine has ${gigabytes(info.memoryMb)} and ${info.cpus} CPUs`;
  const checks = [
    passing(
      "engine",
      `Docker ${info.version} on ${info.architecture}${engine.isPrivate ? ", private" : ""}, at ${host}`,
    ),
    info.memoryMb >= LEAST_MEMORY_MB ? passing("memory", memory) : failing("memory", memory, "Give it at least 2 GB."),
    ...(await checkImage(settings, engine, info)),
  ];
  return { host, checks };
}

async function checkImage(
  { cache, ociRuntime, minFreeMb }: Settings,
  engine: Engine,
  info: EngineInfo,
): Promise<Check[]> {
  const images = await openImages(engine);
  const { base } = planFor(engine, info.architecture, assets.recipe);
  const image = desktopTag(base, assets);
  if (!(await images.has(image))) {
    const free = await freeDiskMb(cache);
    const isCramped = free < BUILD_DISK_MB && !(await images.has(base));
    const first = isCramped ? `Free ${gigabytes(BUILD_DISK_MB - free)} in ${cache}. ` : "";
    return [failing("image", "The desktop image is missing or out of date", `${first}Run \`npm start\` to build it.`)];
  }
  return [
    passing("image", image),
    ...(await checkSandbox(engine, info, image, minFreeMb)),
    ...(await checkProfile({ engine, info, base, image, cache, ociRuntime })),
  ];
}
