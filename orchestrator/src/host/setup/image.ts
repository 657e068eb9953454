import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { DAY_MS } from "../../base/durations.ts";
import { messageOf, UserError } from "../../base/errors.ts";
import { readIfPresent } from "../programs/files.ts";
import { liveLeases, takeLease } from "../programs/leases.ts";
import { withLock } from "../programs/lock.ts";
import { type Report, step } from "../programs/progress.ts";
import { type Images, openImages } from "../runtime/docker/images.ts";
import type { Engine } from "./engine.ts";
import { buildBase, chooseWay } from "./image-base.ts";
import { archive, withWorkFolder } from "./image-context.ts";
import { type BasePlan, desktopTag, type ImageSources, planBase } from "./image-plan.ts";
import { checkRoomToBuild } from "./resources.ts";

export interface ImageOptions {
  engine: Engine;
  plan: BasePlan;
  sources: ImageSources;
  cache: string;
  report: Report;
}

export function planFor(engine: Engine, architecture: string, recipe: string): BasePlan {
  // The CPU of an engine that may be elsewhere is unknown, so it gets the build that runs on any.
  const hasAvx2 = engine.host.startsWith("unix://") && /\bavx2\b/.test(readIfPresent("/proc/cpuinfo") ?? "");
  return planBase(recipe, architecture, hasAvx2);
}

/**
 * Does all that may refuse, or ask for sudo, before the heavy part of the image is built, and returns what builds it.
 * That needs none of Deskhand's code, so it can run while the code compiles. Undefined if the heavy part is there.
 */
export async function readyBase(options: ImageOptions): Promise<((report: Report) => Promise<void>) | undefined> {
  const { engine, plan, sources, cache } = options;
  const images = await openImages(engine);
  if (await images.has(plan.base)) return undefined;
  await checkRoomToBuild(cache);
  const build = { ...options, images, recipe: sources.recipe };
  const fromRegistry = await chooseWay(build);
  return (report) =>
    withLock(
      join(cache, "base-image"),
      async () => {
        if (!(await images.has(plan.base))) await buildBase({ ...build, report }, fromRegistry).catch(explain);
      },
      () => report("Waiting for another Deskhand process to build the desktop image…"),
    );
}

/** Adds desk to the heavy part. Returns the tag of the whole image, which no one prunes until it is released. */
export async function ensureImage(options: ImageOptions): Promise<{ image: string; release(): void }> {
  const { engine, plan, sources, cache, report } = options;
  const images = await openImages(engine);
  const leases = join(cache, "image-leases");
  const image = desktopTag(plan.base, sources);
  const release = takeLease(leases, image);
  if (await images.has(image)) return { image, release };

  await withLock(join(cache, "desktop-image"), async () => {
    if (await images.has(image)) return;
    await step(report, "Adding desk to the desktop image", () => buildDesktop(images, image, options)).catch(explain);
    await prune(images, [plan.system, plan.programs, plan.base, ...liveLeases(leases)]).catch((error: unknown) =>
      report(`Old desktop images were not removed: ${messageOf(error)}`),
    );
  });
  return { image, release };
}

function buildDesktop(images: Images, tag: string, { plan, sources, cache }: ImageOptions): Promise<void> {
  return withWorkFolder(cache, "desktop", async (context) => {
    await cp(join(sources.recipe, "Dockerfile"), join(context, "Dockerfile"));
    for (const folder of [join(sources.recipe, "files"), sources.desk].filter((path) => existsSync(path))) {
      await cp(folder, join(context, "desk"), { recursive: true });
    }
    if (desktopTag(plan.base, sources) !== tag) throw new Error("desk was rebuilt while it was being copied.");
    await images.build({ tag, context: archive(context), args: { BASE: plan.base } });
  });
}

/** Heavy stages are kept longer: they take minutes to make again, and another checkout may want them. */
async function prune(images: Images, spared: string[]): Promise<void> {
  const daysKept = { "deskhand-desktop": 1, "deskhand-base": 30, "deskhand-programs": 30, "deskhand-system": 30 };
  for (const [repository, days] of Object.entries(daysKept)) {
    await images.prune(repository, new Date(Date.now() - days * DAY_MS), spared);
  }
}

function explain(error: unknown): never {
  if (error instanceof UserError) throw error;
  throw new UserError(
    "image_failed",
    `The desktop image could not be built. Finished stages are kept, so mend the cause and start again.\n${messageOf(error)}`,
  );
}
