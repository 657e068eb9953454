import type { V1PersistentVolumeClaim, V1Pod, V1ResourceRequirements } from "@kubernetes/client-node";
import type { KubernetesSettings } from "../../../base/settings/kubernetes.ts";
import type { Identity } from "../docker/names.ts";
import type { Profile, SandboxSpec } from "../runtime.ts";
import { bootCommand } from "./boot.ts";

/** What every sandbox of an installation is made from. */
export type Template = KubernetesSettings & { profile: Profile };

export const CONTAINER = "sandbox";
/** On a claim, what its next pod gets; on a pod, what it got. */
export const SPEC_ANNOTATION = "deskhand.spec";
/** Admission controllers rewrite images, so a pod's own fields do not say whether it is outdated. */
export const TEMPLATE_ANNOTATION = "deskhand.template";
export const GRACE_SECONDS = 10;

/** What an awake sandbox usually takes. It may burst up to its project's limits. */
const USUAL = { cpus: 0.25, memoryMb: 1536 };
/** Docker's defaults, less raw sockets, device nodes and low ports. Only the entry point and the apt helper hold them. */
const CAPABILITIES = "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL SETFCAP SETGID SETPCAP SETUID SYS_CHROOT";

export function fingerprint({ image, runtimeClass, profile, checkNetwork }: Template): string {
  return JSON.stringify({ image, runtimeClass, profile: profile.name, checkNetwork });
}

export function specText({ id, cpus, memoryMb, pids, strict }: SandboxSpec): string {
  return JSON.stringify({ id, cpus, memoryMb, pids, strict: strict === true });
}

export function claimFor({ name, labels }: Identity, spec: SandboxSpec, template: Template): V1PersistentVolumeClaim {
  return {
    metadata: { name, labels, annotations: { [SPEC_ANNOTATION]: specText(spec) } },
    spec: {
      accessModes: ["ReadWriteOnce"],
      storageClassName: template.storageClass,
      resources: { requests: { storage: `${template.storageGb}Gi` } },
    },
  };
}

export function podFor({ name, labels }: Identity, spec: SandboxSpec, template: Template): V1Pod {
  const profile: Profile = spec.strict ? { name: "strict", reason: "The project chose it." } : template.profile;
  const nested = profile.name === "nested";
  const annotations = { [SPEC_ANNOTATION]: specText(spec), [TEMPLATE_ANNOTATION]: fingerprint(template) };
  return {
    metadata: { name, labels, annotations },
    spec: {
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
          resources: resourcesFor(spec, nested ? template.devices : []),
          securityContext: {
            capabilities: { drop: ["ALL"], add: CAPABILITIES.split(" ") },
            seccompProfile: { type: nested ? "Unconfined" : "RuntimeDefault" },
            ...(nested && { procMount: "Unmasked", appArmorProfile: { type: "Unconfined" } }),
          },
          // This is a file of the node's that anyone may write, so it goes where the agent cannot reach it.
          terminationMessagePath: "/root/termination-log",
          volumeMounts: [
            { name: "home", mountPath: "/home" },
            { name: "shm", mountPath: "/dev/shm" },
          ],
        },
      ],
      volumes: [
        { name: "home", persistentVolumeClaim: { claimName: name } },
        // Firefox and X share frames here. It counts toward the memory limit only as it is used.
        { name: "shm", emptyDir: { medium: "Memory", sizeLimit: "1Gi" } },
      ],
    },
  };
}

function resourcesFor({ cpus, memoryMb }: SandboxSpec, devices: string[]): V1ResourceRequirements {
  const amounts = (cores: number, mb: number, scratch: string) => ({
    cpu: `${Math.round(cores * 1000)}m`,
    memory: `${Math.round(mb)}Mi`,
    "ephemeral-storage": scratch,
  });
  return {
    requests: amounts(Math.min(cpus, USUAL.cpus), Math.min(memoryMb, USUAL.memoryMb), "512Mi"),
    limits: { ...amounts(cpus, memoryMb, "10Gi"), ...Object.fromEntries(devices.map((device) => [device, "1"])) },
  };
}
