import type { V1Pod, V1PodCondition } from "@kubernetes/client-node";
import type { Observation } from "../runtime.ts";
import { NETWORK_OPEN } from "./boot.ts";
import { TEMPLATE_ANNOTATION } from "./manifests.ts";

/** The kubelet tries other failures again by itself. */
const HOPELESS = ["InvalidImageName", "ErrImageNeverPull"];
/** What a runtime says when it pulls, and when it starts, an image of another architecture. */
const NOT_FOR_PLATFORM = /no match for platform|no image found in .* for architecture/;
const NOT_EXECUTABLE = /^.*\bexec .*exec format error\s*$/i;

export type PodState = Exclude<Observation, { kind: "unknown" | "absent" }>;

/** `template` is the fingerprint that a new pod would have. */
export function stateOf(pod: V1Pod, template: string): PodState {
  const common = {
    runtimeId: pod.metadata?.uid ?? "",
    outdated: pod.metadata?.annotations?.[TEMPLATE_ANNOTATION] !== template,
  };
  const { running, terminated } = pod.status?.containerStatuses?.[0]?.state ?? {};
  // The new settings may be the cure for what it waits for.
  const isStale = common.outdated && !running && !terminated;
  const cause = causeOf(pod) ?? (isStale ? "The settings changed while the pod was waiting to start" : undefined);
  if (cause || terminated) {
    const end = { exitCode: terminated?.exitCode ?? 137, outOfMemory: terminated?.reason === "OOMKilled" };
    return { kind: "exited", ...common, ...end, engineRestarted: false, ...(cause && { cause }) };
  }
  return { kind: "running", ...common, ...(!running && { waiting: waitOf(pod) }) };
}

/** The control plane marks the pods of a silent node as not ready; only their kubelet would say so of the containers. */
export function isOnLostNode(pod: V1Pod): boolean {
  const disowned =
    conditionOf(pod, "Ready")?.status === "False" && conditionOf(pod, "ContainersReady")?.status === "True";
  return (disowned && !pod.spec?.readinessGates?.length) || disruptionOf(pod)?.reason === "DeletionByTaintManager";
}

/** Why the pod is over, where an exit status would not say it. */
export function causeOf(pod: V1Pod): string | undefined {
  const { phase, reason, message, containerStatuses } = pod.status ?? {};
  const { waiting, terminated } = containerStatuses?.[0]?.state ?? {};
  const disruption = disruptionOf(pod);
  if (isOnLostNode(pod)) return `The sandbox's node, ${pod.spec?.nodeName}, was lost`;
  if (reason === "Evicted") {
    const advice = message?.includes("ephemeral") ? " Raise `requests.ephemeral-storage` in DESKHAND_KUBE_POD" : "";
    return `${explained("The pod was evicted", message)}${advice}`;
  }
  // The condition is set a moment ahead, and is taken back if the eviction does not go through.
  if (disruption && (pod.metadata?.deletionTimestamp || phase === "Failed")) {
    return explained("The pod was evicted", disruption.message ?? disruption.reason);
  }
  if (pod.metadata?.deletionTimestamp) return "The pod was deleted";
  if (terminated?.exitCode === NETWORK_OPEN) {
    return "The cluster does not enforce the network policy: the pod could reach the API server. Use a network plugin that does";
  }
  if (NOT_FOR_PLATFORM.test(waiting?.message ?? "") || NOT_EXECUTABLE.test(terminated?.message ?? "")) {
    return `The desktop image is not built for the architecture of the node ${pod.spec?.nodeName}. Build it for the nodes, or choose them by kubernetes.io/arch in the nodeSelector of DESKHAND_KUBE_POD`;
  }
  if (terminated?.reason === "OOMKilled" && terminated.exitCode === 137) {
    // The cluster may have lowered the project's limit.
    const limit = pod.spec?.containers[0]?.resources?.limits?.memory;
    return `The sandbox ran out of memory, and its whole pod was killed. Its limit was ${limit}. Raise the project's limit, or see what \`deskhand doctor\` says of memory`;
  }
  if (terminated?.reason === "StartError") return explained("The pod could not start", terminated.message);
  if (waiting && HOPELESS.includes(waiting.reason ?? "")) return explained("The image cannot be used", waiting.message);
  if (phase === "Failed" && (reason || !terminated)) return explained("The node ended the pod", message ?? reason);
  return undefined;
}

export const STARTING = "Starting the pod";

function waitOf(pod: V1Pod): string {
  if (!pod.spec?.nodeName) return explained("Waiting for a node", conditionOf(pod, "PodScheduled")?.message);
  return explained(STARTING, pod.status?.containerStatuses?.[0]?.state?.waiting?.message);
}

function disruptionOf(pod: V1Pod): V1PodCondition | undefined {
  const condition = conditionOf(pod, "DisruptionTarget");
  return condition?.status === "True" ? condition : undefined;
}

function conditionOf(pod: V1Pod, type: string): V1PodCondition | undefined {
  return pod.status?.conditions?.find((condition) => condition.type === type);
}

export function explained(what: string, detail: string | undefined): string {
  return detail?.trim() ? `${what}: ${detail.trim().slice(0, 400)}` : what;
}
