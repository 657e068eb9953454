import { allOf } from "@deskhand/protocol/link";
import type { KubernetesSettings } from "../../base/settings/kubernetes.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { ensurePostgresPrograms, hasPostgresPrograms } from "../postgres/programs.ts";
import { requireGit } from "../programs/git-version.ts";
import type { Report } from "../programs/progress.ts";
import { type StepReport, stepsOf } from "../progress/steps.js";
import { watchSteps } from "../progress/watch.js";
import { createDockerRuntime } from "../runtime/docker/docker-runtime.ts";
import type { OpenRuntime } from "../runtime/runtime.ts";
import { asKnown, ensureEngine } from "./engine.ts";
import { type KnownEngine, refuseAnotherEngine, rememberedEngine } from "./engine-memory.ts";
import { prepare } from "./prepare.ts";

/** What a fresh clone has done, and has yet to do. */
export interface Checkout {
  installSeconds: number;
  build(report: StepReport): Promise<void>;
}

type KnownRuntime = OpenRuntime & { engine: KnownEngine };

/** Gets Postgres's programs and the runtime that the settings name ready, and shows the steps on standard error. */
export function openRuntime(settings: Settings, checkout?: Checkout): Promise<KnownRuntime> {
  const { cache, kubernetes } = settings;
  const hasDatabase = settings.databaseUrl !== undefined;
  return watchSteps(stepsOf({ isCheckout: !!checkout, hasCluster: !!kubernetes, hasDatabase }), async (steps) => {
    await requireGit();
    if (checkout) steps.took("npm", checkout.installSeconds);
    if (checkout || !(hasDatabase || hasPostgresPrograms(cache))) steps.number();
    const alongside = () =>
      allOf([
        checkout && steps.run("build", checkout.build),
        hasDatabase || steps.run("postgres", (report) => ensurePostgresPrograms(cache, report)),
      ]);
    if (kubernetes) {
      await alongside();
      return steps.run("probe", (report) => openCluster(settings.home, kubernetes, report));
    }
    const { release, ...prepared } = await prepare({ ...settings, steps, alongside });
    return {
      runtimeFor: (installationId) => createDockerRuntime({ ...prepared, installationId }),
      release,
      engine: asKnown(prepared.engine),
    };
  });
}

async function openCluster(home: string, kubernetes: KubernetesSettings, report: Report): Promise<KnownRuntime> {
  const engine = { runtime: "kubernetes", place: kubernetes.namespace } as const;
  refuseAnotherEngine(rememberedEngine(home), engine);
  const { prepareCluster } = await import("../runtime/kubernetes/prepare.ts");
  return { ...(await prepareCluster(kubernetes, report)), engine };
}

/** Nothing is going to be made, so no image is built and no profile is probed. */
export async function openForRemoval(settings: Settings, report: Report): Promise<OpenRuntime> {
  const { kubernetes } = settings;
  if (kubernetes) return openCluster(settings.home, { ...kubernetes, devices: [] }, report);
  const { engine, release } = await ensureEngine({ ...settings, report });
  const profile = { name: "strict", reason: null } as const;
  return {
    runtimeFor: (installationId) => createDockerRuntime({ engine, installationId, image: "", profile }),
    release,
  };
}
