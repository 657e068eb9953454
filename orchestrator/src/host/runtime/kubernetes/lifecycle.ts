import { eventually } from "../../../base/patience.ts";
import type { Identity } from "../docker/names.ts";
import type { SandboxSpec } from "../runtime.ts";
import { answer, type Cluster, unless } from "./client.ts";
import {
  claimFor,
  fingerprint,
  GRACE_SECONDS,
  labelsFor,
  podFor,
  SPEC_ANNOTATION,
  specText,
  type Template,
} from "./manifests.ts";
import { readClaim, readPod } from "./observe.ts";
import { isOnLostNode, stateOf } from "./pod-state.ts";
import { requireDenyAll } from "./policy.ts";

const GONE_TIMEOUT_MS = (GRACE_SECONDS + 30) * 1000;

/** A pod cannot exist without running, so until the start, the claim carries the sandbox's limits. */
export async function createSandbox(
  cluster: Cluster,
  identity: Identity,
  spec: SandboxSpec,
  template: Template,
): Promise<void> {
  const { core, namespace } = cluster;
  const { name } = identity;
  const claim = await readClaim(cluster, name);
  // Someone deleted the claim, and only its pod is holding that up.
  if (claim?.metadata?.deletionTimestamp) await removeSandbox(cluster, identity);
  if (!claim || claim.metadata?.deletionTimestamp) {
    const body = claimFor(identity, spec, template);
    await unless([409], core.createNamespacedPersistentVolumeClaim({ namespace, body }));
  } else if (claim.metadata?.annotations?.[SPEC_ANNOTATION] !== specText(spec)) {
    const body = [{ op: "add", path: `/metadata/annotations/${SPEC_ANNOTATION}`, value: specText(spec) }];
    await answer(core.patchNamespacedPersistentVolumeClaim({ namespace, name, body }));
  }
}

export async function startPod(cluster: Cluster, identity: Identity, template: Template): Promise<void> {
  const { core, namespace } = cluster;
  const [claim, pod] = await Promise.all([readClaim(cluster, identity.name), readPod(cluster, identity.name)]);
  const spec = claim?.metadata?.annotations?.[SPEC_ANNOTATION];
  if (!spec) throw new Error(`The volume claim ${identity.name} is missing`);
  if (pod) {
    // A pod runs once, and keeps the limits that it began with.
    const isAlive = stateOf(pod, fingerprint(template)).kind === "running";
    if (isAlive && pod.metadata?.annotations?.[SPEC_ANNOTATION] === spec) return;
    await removePod(cluster, identity);
  }
  await requireDenyAll(cluster, labelsFor(identity, template));
  const body = podFor(identity, JSON.parse(spec), template, claim);
  await unless([409], core.createNamespacedPod({ namespace, body }));
}

export async function removePod(cluster: Cluster, { name }: Pick<Identity, "name">): Promise<void> {
  const { core, namespace } = cluster;
  await untilGone(`The pod ${name} is still stopping`, async () => {
    const pod = await readPod(cluster, name);
    if (!pod) return true;
    // A lost node never confirms the end of its pods, and the sandbox would wait for ever.
    const forced = isOnLostNode(pod);
    if (forced || !pod.metadata?.deletionTimestamp) {
      const body = { preconditions: { uid: pod.metadata?.uid }, ...(forced && { gracePeriodSeconds: 0 }) };
      await unless([404, 409], core.deleteNamespacedPod({ namespace, name, body }));
    }
    return false;
  });
}

export async function removeSandbox(cluster: Cluster, { name }: Identity): Promise<void> {
  const { core, namespace } = cluster;
  await removePod(cluster, { name });
  await unless([404], core.deleteNamespacedPersistentVolumeClaim({ namespace, name }));
  await untilGone(`The volume claim ${name} is still being deleted`, async () => !(await readClaim(cluster, name)));
}

async function untilGone(complaint: string, isGone: () => Promise<boolean>): Promise<void> {
  if (!(await eventually(isGone, GONE_TIMEOUT_MS, 500))) throw new Error(complaint);
}
