import type { Settings } from "../../base/settings/settings.ts";
import type { Report } from "../programs/progress.ts";
import { createDockerRuntime } from "../runtime/docker/docker-runtime.ts";
import type { OpenRuntime } from "../runtime/runtime.ts";
import { asKnown, ensureEngine } from "./engine.ts";
import { type KnownEngine, refuseAnotherEngine, rememberedEngine } from "./engine-memory.ts";
import { prepare } from "./prepare.ts";

/** Gets the runtime that the settings name ready for sandboxes. */
export async function openRuntime(settings: Settings, report: Report): Promise<OpenRuntime & { engine: KnownEngine }> {
  if (settings.kubernetes) {
    const engine = { runtime: "kubernetes", place: settings.kubernetes.namespace } as const;
    refuseAnotherEngine(rememberedEngine(settings.home), engine);
    const { prepareCluster } = await import("../runtime/kubernetes/prepare.ts");
    return { ...(await prepareCluster(settings.kubernetes, report)), engine };
  }
  const { release, ...prepared } = await prepare({ ...settings, report });
  return {
    runtimeFor: (installationId) => createDockerRuntime({ ...prepared, installationId }),
    release,
    engine: asKnown(prepared.engine),
  };
}

/** Nothing is going to be made, so no image is built and no profile is probed. */
export async function openForRemoval(settings: Settings, report: Report): Promise<OpenRuntime> {
  const { kubernetes } = settings;
  if (kubernetes) return openRuntime({ ...settings, kubernetes: { ...kubernetes, devices: [] } }, report);
  const { engine, release } = await ensureEngine({ ...settings, report });
  const profile = { name: "strict", reason: null } as const;
  return {
    runtimeFor: (installationId) => createDockerRuntime({ engine, installationId, image: "", profile }),
    release,
  };
}
