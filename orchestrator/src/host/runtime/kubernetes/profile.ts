import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "../../../base/errors.ts";
import { newId } from "../../../base/ids.ts";
import type { KubernetesSettings } from "../../../base/settings/kubernetes.ts";
import { type Report, step } from "../../programs/progress.ts";
import type { Profile } from "../runtime.ts";
import { answer, type Cluster } from "./client.ts";
import { removePod } from "./lifecycle.ts";
import { podFor, type Template } from "./manifests.ts";
import { observe } from "./observe.ts";

const PROBE_SECONDS = 300;
export const NO_DEVICES = "The cluster offers no /dev/fuse and /dev/net/tun: DESKHAND_KUBE_DEVICES is not set.";
const remedy = "Give the cluster what docs/kubernetes.md lists for Docker inside a sandbox, and restart Deskhand.";

/** `nested` where the cluster has the devices and a probe shows that it works; otherwise `strict`, with the reason. */
export async function chooseProfile(cluster: Cluster, settings: KubernetesSettings, report: Report): Promise<Profile> {
  if (settings.devices.length === 0) return { name: "strict", reason: NO_DEVICES, remedy };
  const profile = { name: "nested", reason: null } as const;
  const attempt = () => probeNested(cluster, { ...settings, profile });
  const failure = await step(report, "Trying Docker inside a sandbox", attempt).catch(messageOf);
  if (failure === null) return profile;
  return { name: "strict", reason: `Rootless Docker does not run on this cluster: ${failure.slice(0, 400)}`, remedy };
}

/** Runs a real container inside a pod confined as `nested`. Returns why that failed, or null if it worked. */
async function probeNested(cluster: Cluster, template: Template): Promise<string | null> {
  const { core, namespace } = cluster;
  const name = `deskhand-probe-${newId()}`;
  const limits = { id: name, cpus: 1, memoryMb: 1024, pids: 512 };
  const { metadata, spec } = podFor({ name, labels: { "deskhand.probe": "" } }, limits, template);
  const command = ["sh", "-ec", "install -d -o agent -g agent /home/agent; exec /opt/desk/libexec/probe"];
  const probe = {
    ...spec,
    activeDeadlineSeconds: PROBE_SECONDS,
    containers: spec?.containers.map((container) => ({ ...container, command })) ?? [],
    volumes: spec?.volumes?.map((volume) => ({ name: volume.name, emptyDir: volume.emptyDir ?? {} })),
  };
  await answer(core.createNamespacedPod({ namespace, body: { metadata, spec: probe } }));
  try {
    for (let waited = 0; ; waited++) {
      const seen = await observe(cluster, name, "");
      if (seen.kind === "exited") {
        if (seen.cause || seen.exitCode === 0) return seen.cause ?? null;
        const log = await answer(core.readNamespacedPodLog({ namespace, name, tailLines: 2 }));
        return log?.trim() || `status ${seen.exitCode}`;
      }
      if (seen.kind !== "running") return "The probe's pod was deleted";
      if (waited >= PROBE_SECONDS) return seen.waiting ?? "The probe took too long";
      await delay(1000);
    }
  } finally {
    await removePod(cluster, { name });
  }
}
