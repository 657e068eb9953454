import * as z from "zod";

/** The default, where there is no one machine's memory to go by. */
export const CLUSTER_MAX_AWAKE = 100;

const name = z.string().regex(/^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/, "expected a Kubernetes name");

export const kubernetesVariables = {
  DESKHAND_RUNTIME: z
    .enum(["docker", "kubernetes"])
    .default("docker")
    .describe("Where sandboxes run. The other settings in this group apply only to Kubernetes."),
  DESKHAND_KUBECONFIG: z.string().optional().meta({
    description: "A kubeconfig file, whose current context is used. `KUBECONFIG` and `~/.kube` are never read.",
    whenUnset: "The pod's service account",
  }),
  DESKHAND_KUBE_NAMESPACE: name
    .default("deskhand-sandboxes")
    .describe("The namespace of sandboxes. Installations can share one."),
  DESKHAND_KUBE_IMAGE: z
    .string()
    .regex(/^\S+$/, "expected an image's name")
    .optional()
    .describe("The desktop image, which the nodes must be able to pull. Kubernetes requires it."),
  DESKHAND_KUBE_STORAGE_CLASS: name.optional().meta({
    description: "The storage class of new volume claims.",
    whenUnset: "The cluster's default",
  }),
  DESKHAND_KUBE_STORAGE_GB: z.coerce
    .number<string>({ error: "expected a number" })
    .int()
    .min(1)
    .default(25)
    .describe("The size of new volume claims. Keep it above your projects' disk limits."),
  DESKHAND_KUBE_POD: z
    .string()
    .optional()
    .describe(
      "YAML that gives [sandboxes' pods](kubernetes.md#settings-for-sandboxes) labels, annotations, nodes, tolerations, a priority, pull secrets and requests.",
    ),
  DESKHAND_KUBE_RUNTIME_CLASS: name.optional().describe("A runtime class, such as gVisor's or Kata's."),
  DESKHAND_KUBE_DEVICES: z
    .string()
    .default("")
    .transform((text) => text.split(/[\s,]+/).filter(Boolean))
    .describe(
      "The device plugin's resource names for `/dev/fuse` and `/dev/net/tun`, which Docker in a sandbox needs.",
    ),
  DESKHAND_KUBE_NETWORK_CHECK: z
    .enum(["on", "off"])
    .default("on")
    .describe(
      "`off` lets sandboxes start where the network policy is not enforced. They can then reach whatever a pod can.",
    ),
};

export type KubernetesSettings = NonNullable<ReturnType<typeof kubernetesSettingsOf>>;

/** Undefined when sandboxes run on Docker. */
export function kubernetesSettingsOf(env: z.infer<z.ZodObject<typeof kubernetesVariables>>, context: z.RefinementCtx) {
  if (env.DESKHAND_RUNTIME !== "kubernetes") return undefined;
  if (!env.DESKHAND_KUBE_IMAGE) {
    const message = "Kubernetes needs the name of a desktop image that its nodes can pull";
    context.addIssue({ code: "custom", path: ["DESKHAND_KUBE_IMAGE"], message });
  }
  return {
    kubeconfig: env.DESKHAND_KUBECONFIG,
    namespace: env.DESKHAND_KUBE_NAMESPACE,
    image: env.DESKHAND_KUBE_IMAGE ?? "",
    storageClass: env.DESKHAND_KUBE_STORAGE_CLASS,
    storageGb: env.DESKHAND_KUBE_STORAGE_GB,
    podYaml: env.DESKHAND_KUBE_POD ?? "",
    runtimeClass: env.DESKHAND_KUBE_RUNTIME_CLASS,
    devices: env.DESKHAND_KUBE_DEVICES,
    checkNetwork: env.DESKHAND_KUBE_NETWORK_CHECK === "on",
  };
}
