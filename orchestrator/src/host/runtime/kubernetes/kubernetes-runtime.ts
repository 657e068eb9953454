import type { V1Pod } from "@kubernetes/client-node";
import { LRUCache } from "lru-cache";
import { messageOf } from "../../../base/errors.ts";
import { createLocks } from "../../../base/locks.ts";
import { type Identity, INSTALLATION_LABEL, identify, SANDBOX_LABEL } from "../docker/names.ts";
import type { Runtime } from "../runtime.ts";
import { keepWatching } from "../watch.ts";
import { answer, type Cluster, unless } from "./client.ts";
import { followPods } from "./events.ts";
import { createSandbox, removePod, removeSandbox, startPod } from "./lifecycle.ts";
import { openLink } from "./link.ts";
import { CONTAINER, fingerprint, type Template } from "./manifests.ts";
import { observe } from "./observe.ts";
import { causeOf, stateOf } from "./pod-state.ts";
import { askImage } from "./trial.ts";

const CAUSES_KEPT = 1000;

export function createKubernetesRuntime(cluster: Cluster, template: Template, installationId: string): Runtime {
  const { core, namespace } = cluster;
  const labelSelector = `${INSTALLATION_LABEL}=${installationId}`;
  const current = fingerprint(template);
  const nameOf = (id: string): string => identify(installationId, id).name;
  const withLock = createLocks();
  /** An evicted pod can be gone before anyone looks at it. The watch saw why. */
  const lastCauses = new LRUCache<string, string>({ max: CAUSES_KEPT });

  /** Changes to one sandbox take turns, so that a removal cannot run through the middle of a creation. */
  const change = (id: string, work: (cluster: Cluster, identity: Identity) => Promise<void>): Promise<void> =>
    withLock(id, async () => {
      await work(cluster, identify(installationId, id));
      lastCauses.delete(id);
    });

  return {
    profile: template.profile,
    system: { image: template.image, architecture: template.pod.nodeSelector?.["kubernetes.io/arch"] ?? null },
    async observe(id) {
      try {
        const seen = await observe(cluster, nameOf(id), current);
        const cause = lastCauses.get(id);
        return seen.kind === "absent" && seen.hasVolume && cause ? { ...seen, cause } : seen;
      } catch (error) {
        return { kind: "unknown", reason: `The cluster cannot be asked (${messageOf(error)})` };
      }
    },
    create: (spec) => change(spec.id, (_, identity) => createSandbox(cluster, identity, spec, template)),
    start: (id) => change(id, (_, identity) => startPod(cluster, identity, template)),
    stop: (id) => change(id, removePod),
    removeContainer: (id) => change(id, removePod),
    remove: (id) => change(id, removeSandbox),
    async list() {
      const [pods, claims] = await Promise.all([
        answer(core.listNamespacedPod({ namespace, labelSelector })),
        answer(core.listNamespacedPersistentVolumeClaim({ namespace, labelSelector })),
      ]);
      const idsOf = (things: { metadata?: { labels?: Record<string, string> } }[]): Set<string> =>
        new Set(things.flatMap(({ metadata }) => metadata?.labels?.[SANDBOX_LABEL] ?? []));
      const running = idsOf(pods.items.filter((pod) => stateOf(pod, current).kind === "running"));
      return [...idsOf([...pods.items, ...claims.items])].map((id) => ({ id, running: running.has(id) }));
    },
    openLink: async (id) => openLink(cluster, nameOf(id)),
    async logs(id, tailLines) {
      const request = { namespace, name: nameOf(id), container: CONTAINER, tailLines, limitBytes: 2 ** 20 };
      // 400 means that the container has not started.
      return (await unless([400, 404], core.readNamespacedPodLog(request))) ?? "";
    },
    ask: (command) => askImage(cluster, template, command),
    // A cluster can grow, and its scheduler says when there is no room.
    capacity: async () => ({ cpus: Number.POSITIVE_INFINITY, memoryMb: Number.POSITIVE_INFINITY }),
    watch(onChange) {
      const onPod = (pod: V1Pod) => {
        const id = pod.metadata?.labels?.[SANDBOX_LABEL];
        if (!id) return;
        const cause = causeOf(pod);
        lastCauses.delete(id);
        if (cause) lastCauses.set(id, cause);
        onChange(id);
      };
      return keepWatching((signal) => followPods(cluster, labelSelector, onPod, signal));
    },
  };
}
