import type { V1Pod } from "@kubernetes/client-node";
import { newId } from "../../../base/ids.ts";
import { eventually } from "../../../base/patience.ts";
import { answer, type Cluster, unless } from "./client.ts";
import { removePod } from "./lifecycle.ts";
import { CONTAINER, podFor, TEMPLATE_ANNOTATION, type Template } from "./manifests.ts";
import { observe } from "./observe.ts";

/** Long enough for a cluster to add a node, and for that to pull the image. */
const TRIAL_SECONDS = 300;

export const TRIAL_LABELS = { "deskhand.probe": "" };

interface Trial {
  /** The pod as the cluster took it, which may have changed it. */
  admitted: V1Pod;
  /** The last two lines that it printed. */
  output: string;
  failure: string | undefined;
}

/** Runs a sandbox's pod to its end with another command, and removes it. */
export async function tryPod(cluster: Cluster, { metadata, spec }: V1Pod, command: string[]): Promise<Trial> {
  const { core, namespace } = cluster;
  const name = metadata?.name ?? "";
  const containers = spec?.containers.map((container) => ({ ...container, command })) ?? [];
  const body = { metadata, spec: { ...spec, containers, activeDeadlineSeconds: TRIAL_SECONDS } };
  const admitted = await answer(core.createNamespacedPod({ namespace, body }));
  try {
    const look = () => observe(cluster, name, metadata?.annotations?.[TEMPLATE_ANNOTATION] ?? "");
    await eventually(async () => (await look()).kind !== "running", TRIAL_SECONDS * 1000, 1000);
    const seen = await look();
    const request = { namespace, name, container: CONTAINER, tailLines: 2 };
    const output = ((await unless([400, 404], core.readNamespacedPodLog(request))) ?? "").trim();
    const ended = (failure: string | undefined): Trial => ({ admitted, output, failure });
    if (seen.kind === "running") return ended(seen.waiting ?? "The pod took too long");
    if (seen.kind !== "exited") return ended("The pod was deleted");
    return ended(seen.cause ?? (seen.exitCode === 0 ? undefined : output || `status ${seen.exitCode}`));
  } finally {
    await removePod(cluster, { name });
  }
}

/** The last lines that a command prints in a small pod with no claim. Throws why it failed, if it did. */
export async function askImage(cluster: Cluster, template: Template, command: string[]): Promise<string> {
  const name = `deskhand-probe-${newId()}`;
  const pod = podFor({ name, labels: TRIAL_LABELS }, { id: name, cpus: 1, memoryMb: 1024, pids: 512 }, template);
  const { output, failure } = await tryPod(cluster, pod, command);
  if (failure) throw new Error(failure);
  return output;
}
