import type { Settings } from "../../base/settings/settings.ts";
import type { Report } from "../programs/progress.ts";
import { createDockerRuntime } from "../runtime/docker/docker-runtime.ts";
import type { OpenRuntime } from "../runtime/runtime.ts";
import { ensureEngine } from "./engine.ts";
import { prepare } from "./prepare.ts";

/** Gets the runtime that the settings name ready for sandboxes. */
export async function openRuntime(settings: Settings, report: Report): Promise<OpenRuntime> {
  if (settings.kubernetes)
    return (await import("../runtime/kubernetes/prepare.ts")).prepareCluster(settings.kubernetes, report);
  const { release, ...prepared } = await prepare({ ...settings, report });
  return { runtimeFor: (installationId) => createDockerRuntime({ ...prepared, installationId }), release };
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
