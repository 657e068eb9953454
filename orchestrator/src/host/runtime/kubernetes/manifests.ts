import type { V1PersistentVolumeClaim, V1Pod, V1ResourceRequirements } from "@kubernetes/client-node";
import type { KubernetesSettings } from "../../../base/settings/kubernetes.ts";
import type { Identity } from "../docker/names.ts";
import type { Profile, SandboxSpec } from "../runtime.ts";
import { bootCommand } from "./boot.ts";
import type { PodSettings } from "./pod-settings.ts";
import { greater, lesser } from "./quantities.ts";

/** What every sandbox of an installation is made from. */
export type Template = KubernetesSettings & { profile: Profile; pod: PodSettings };

export const CONTAINER = "sandbox";
/** On a claim, what its next pod gets; on a pod, what it got. */
export const SPEC_ANNOTATION = "deskhand.spec";
/** Admission controllers rewrite images, so a pod's own fields do not say whether it is outdated. */
export const TEMPLATE_ANNOTATION = "deskhand.template";
export const GRACE_SECONDS = 10;

/** What an awake sandbox usually takes. It may burst up to its project's limits. */
const USUAL = { cpu: "250m", memory: "1536Mi", "ephemeral-storage": "512Mi" };
const SCRATCH_LIMIT = "10Gi";
/** An autoscaler would otherwise end an agent's turn to pack its nodes tighter. An idle sandbox sleeps, and frees its node. */
const STAY = { "karpenter.sh/do-not-disrupt": "true", "cluster-autoscaler.kubernetes.io/safe-to-evict": "false" };
/** Docker's defaults, less raw sockets, device nodes and low ports. Only the entry point and the apt helper hold them. */
const CAPABILITIES = "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL SETFCAP SETGID SETPCAP SETUID SYS_CHROOT";

export function fingerprint({ image, runtimeClass, profile, checkNetwork, pod }: Template): string {
  return JSON.stringify({ image, runtimeClass, profile: profile.name, checkNetwork, ...pod });
}

export function labelsFor({ labels }: Identity, { pod }: Template): Record<string, string> {
  return { ...pod.labels, ...labels };
}

export function specText({ id, cpus, memoryMb, pids, strict }: SandboxSpec): string {
  return JSON.stringify({ id, cpus, memoryMb, pids, strict: strict === true });
}

export function claimFor(identity: Identity, spec: SandboxSpec, template: Template): V1PersistentVolumeClaim {
  return {
    metadata: {
      name: identity.name,
      labels: labelsFor(identity, template),
      annotations: { [SPEC_ANNOTATION]: specText(spec) },
    },
    spec: {
      accessModes: ["ReadWriteOnce"],
      storageClassName: template.storageClass,
      resources: { requests: { storage: `${template.storageGb}Gi` } },
    },
  };
}

/** With no claim, its home lasts only as long as the pod. */
export function podFor(
  identity: Identity,
  spec: SandboxSpec,
  template: Template,
  claim?: V1PersistentVolumeClaim,
): V1Pod {
  const { name } = identity;
  const { nodeSelector, tolerations, priorityClassName, imagePullSecrets, annotations, requests } = template.pod;
  const profile: Profile = spec.strict ? { name: "strict", reason: "The project chose it." } : template.profile;
  const nested = profile.name === "nested";
  const own = { [SPEC_ANNOTATION]: specText(spec), [TEMPLATE_ANNOTATION]: fingerprint(template) };
  const uid = claim?.metadata?.uid;
  return {
    metadata: {
      name,
      labels: labelsFor(identity, template),
      annotations: { ...STAY, ...annotations, ...own },
      // EKS promises network policies only to a pod that has an owner, and a drain refuses one with no controller.
      ...(uid && {
        ownerReferences: [{ apiVersion: "v1", kind: "PersistentVolumeClaim", name, uid, controller: true }],
      }),
    },
    spec: {
      nodeSelector,
      tolerations,
      priorityClassName,
      imagePullSecrets,
      hostname: "sandbox",
      runtimeClassName: template.runtimeClass,
      // The reconciler decides about restarts.
      restartPolicy: "Never",
      terminationGracePeriodSeconds: GRACE_SECONDS,
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      dnsPolicy: "None",
      dnsConfig: { nameservers: ["127.0.0.1"] },
      // Kubernetes unmasks the system paths only in a user namespace.
      ...(nested && { hostUsers: false }),
      containers: [
        {
          name: CONTAINER,
          image: template.image,
          command: bootCommand(template),
          env: [
            { name: "DESKHAND_PROFILE", value: profile.name },
            { name: "DESKHAND_PROFILE_REASON", value: profile.reason ?? "" },
            { name: "DESKHAND_PROFILE_REMEDY", value: profile.remedy ?? "" },
          ],
          resources: resourcesFor(spec, requests, nested ? template.devices : []),
          securityContext: {
            capabilities: { drop: ["ALL"], add: CAPABILITIES.split(" ") },
            seccompProfile: { type: nested ? "Unconfined" : "RuntimeDefault" },
            ...(nested && { procMount: "Unmasked", appArmorProfile: { type: "Unconfined" } }),
          },
          // This is a file of the node's that anyone may write, so it goes where the agent cannot reach it.
          terminationMessagePath: "/root/termination-log",
          // That an image is for another architecture shows only in the log.
          terminationMessagePolicy: "FallbackToLogsOnError",
          volumeMounts: [
            { name: "home", mountPath: "/home" },
            { name: "shm", mountPath: "/dev/shm" },
          ],
        },
      ],
      volumes: [
        { name: "home", ...(claim ? { persistentVolumeClaim: { claimName: name } } : { emptyDir: {} }) },
        // Firefox and X share frames here. It counts toward the memory limit only as it is used.
        { name: "shm", emptyDir: { medium: "Memory", sizeLimit: "1Gi" } },
      ],
    },
  };
}

function resourcesFor(spec: SandboxSpec, chosen: PodSettings["requests"], devices: string[]): V1ResourceRequirements {
  const wanted = { ...USUAL, ...chosen };
  const [cpu, memory] = [`${Math.round(spec.cpus * 1000)}m`, `${Math.round(spec.memoryMb)}Mi`];
  const scratch = greater(SCRATCH_LIMIT, wanted["ephemeral-storage"]);
  return {
    requests: { ...wanted, cpu: lesser(wanted.cpu, cpu), memory: lesser(wanted.memory, memory) },
    limits: { cpu, memory, "ephemeral-storage": scratch, ...Object.fromEntries(devices.map((name) => [name, "1"])) },
  };
}
