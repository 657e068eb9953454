import type { V1PersistentVolumeClaim, V1Pod } from "@kubernetes/client-node";
import type { Observation } from "../runtime.ts";
import { answer, type Cluster, unless } from "./client.ts";
import { explained, STARTING, stateOf } from "./pod-state.ts";

export function readPod({ core, namespace }: Cluster, name: string): Promise<V1Pod | undefined> {
  return unless([404], core.readNamespacedPod({ namespace, name }));
}

export function readClaim({ core, namespace }: Cluster, name: string): Promise<V1PersistentVolumeClaim | undefined> {
  return unless([404], core.readNamespacedPersistentVolumeClaim({ namespace, name }));
}

export async function observe(cluster: Cluster, name: string, template: string): Promise<Observation> {
  const pod = await readPod(cluster, name);
  if (!pod) {
    const claim = await readClaim(cluster, name);
    return { kind: "absent", hasVolume: !!claim && !claim.metadata?.deletionTimestamp };
  }
  const state = stateOf(pod, template);
  if (state.kind !== "running" || state.waiting !== STARTING) return state;
  return { ...state, waiting: explained(STARTING, await holdUp(cluster, state.runtimeId)) };
}

/** A volume that does not attach, or an image that is being pulled, shows only in the pod's events. */
async function holdUp({ core, namespace }: Cluster, uid: string): Promise<string | undefined> {
  const { items } = await answer(core.listNamespacedEvent({ namespace, fieldSelector: `involvedObject.uid=${uid}` }));
  const time = (index: number): number => items[index]?.lastTimestamp?.getTime() ?? 0;
  const last = items[items.reduce((latest, _, index) => (time(index) >= time(latest) ? index : latest), 0)];
  const holds = last?.reason === "Pulling" || (last?.type === "Warning" && last.reason !== "FailedScheduling");
  return holds ? last.message : undefined;
}
