import { cp, readdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { allOf } from "@deskhand/protocol/link";
import { UserError } from "../../base/errors.ts";
import { run, toolEnvironment } from "../programs/command.ts";
import { requestRoot } from "../programs/privileges.ts";
import { type Report, step } from "../programs/progress.ts";
import { hasApt, installPackages } from "../programs/system-packages.ts";
import { inspectEngine } from "../runtime/docker/engine-info.ts";
import type { Engine } from "./engine.ts";
import { accessFor, readMachineAccess } from "./image-access.ts";
import {
  BOOTSTRAP_PURPOSE,
  type Bootstrap,
  bootstrapPrograms,
  bootstrapSystem,
  missingBootstrapPackages,
} from "./image-bootstrap.ts";
import { archive, withWorkFolder } from "./image-context.ts";
import type { BasePlan } from "./image-plan.ts";

/** What the Dockerfiles of `system` and `programs` start from. */
export const REGISTRY_IMAGES = { system: "debian:trixie-slim", programs: "mambaorg/micromamba:2-debian12-slim" };

export interface BaseBuild extends Bootstrap {
  engine: Engine;
  plan: BasePlan;
  report: Report;
}

/** Builds the stages that are missing, side by side, and joins them. Call with the base image's lock held. */
export async function buildBase(build: BaseBuild, fromRegistry: boolean): Promise<void> {
  const { images, plan, recipe, cache, report } = build;
  const [hasSystem, hasPrograms] = await Promise.all([images.has(plan.system), images.has(plan.programs)]);

  const stage = (name: "system" | "programs", note: Report): Promise<void> => {
    const tag = plan[name];
    if (fromRegistry) return buildFromRegistry(build, name, note);
    return (name === "system" ? bootstrapSystem : bootstrapPrograms)(build, tag, note);
  };

  await withWorkFolder(cache, "base", async (context) => {
    // Every stage runs to its end, so that one failure does not waste the others' work.
    await allOf([
      hasSystem || step(report, "Building the desktop's Debian system", (note) => stage("system", note)),
      hasPrograms || step(report, "Fetching Zed and Node", (note) => stage("programs", note)),
      step(report, "Fetching OpenCode", () => fetchOpencode(plan.opencode, context)),
    ]);

    await cp(join(recipe, "base"), context, { recursive: true });
    const args = { SYSTEM: plan.system, PROGRAMS: plan.programs };
    await step(report, "Assembling the desktop image", (onProgress) =>
      images.build({ tag: plan.base, context: archive(context), args, onProgress }),
    );
  });
}

async function buildFromRegistry(build: BaseBuild, name: "system" | "programs", onProgress: Report): Promise<void> {
  const { engine, images, plan, recipe, cache } = build;
  const [machine, info] = await Promise.all([readMachineAccess(engine.host, toolEnvironment()), inspectEngine(engine)]);
  const { files, ...access } = accessFor(machine, info)[name];
  await withWorkFolder(cache, name, async (context) => {
    await cp(join(recipe, name), context, { recursive: true });
    for (const [file, text] of Object.entries(files)) await writeFile(join(context, file), text, { mode: 0o600 });
    try {
      await images.build({ tag: plan[name], context: archive(context), ...access, onProgress });
    } finally {
      if (name === "programs") await images.discard("deskhand.scratch");
    }
  });
}

/** Returns whether to build from a registry's images. If not, it readies this host to do the work. */
export async function chooseWay({ engine, images, plan, report }: BaseBuild): Promise<boolean> {
  if ((await images.has(plan.system)) && (await images.has(plan.programs))) return false;
  const refusal = engine.isPrivate
    ? "the private engine has no network"
    : await step(report, "Looking for a container registry", () => images.tryPull(Object.values(REGISTRY_IMAGES)));
  if (refusal === null) return true;
  if (!hasApt() || plan.architecture !== (process.arch === "x64" ? "amd64" : process.arch)) {
    throw new UserError(
      "registry_unreachable",
      `The engine cannot pull ${Object.values(REGISTRY_IMAGES).join(" and ")} (${refusal}). Give it a registry, or run Deskhand on Debian or Ubuntu, where it needs none.`,
    );
  }
  await requestRoot([BOOTSTRAP_PURPOSE], missingBootstrapPackages());
  await installPackages(missingBootstrapPackages(), report);
  return false;
}

/** Through npm, so that this machine's registry settings apply. */
async function fetchOpencode(spec: string, folder: string): Promise<void> {
  await run(["npm", "pack", "--loglevel=error", "--pack-destination", folder, spec]);
  for (const name of await readdir(folder)) await rename(join(folder, name), join(folder, "opencode.tgz"));
}
