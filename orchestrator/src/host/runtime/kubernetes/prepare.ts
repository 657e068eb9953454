import type { KubernetesSettings } from "../../../base/settings/kubernetes.ts";
import type { Report } from "../../programs/progress.ts";
import type { OpenRuntime } from "../runtime.ts";
import { connect } from "./client.ts";
import { createKubernetesRuntime } from "./kubernetes-runtime.ts";
import { readPodSettings } from "./pod-settings.ts";
import { chooseProfile } from "./profile.ts";

/** A cluster that is away does not stop the server: health and each task say so until it is back. */
export async function prepareCluster(settings: KubernetesSettings, report: Report): Promise<OpenRuntime> {
  const chosen = { ...settings, pod: readPodSettings(settings.podYaml) };
  const cluster = connect(settings);
  const template = { ...chosen, profile: await chooseProfile(cluster, chosen, report) };
  return {
    runtimeFor: (installationId) => createKubernetesRuntime(cluster, template, installationId),
    release: async () => {},
  };
}
