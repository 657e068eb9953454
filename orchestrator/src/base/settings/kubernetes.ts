import * as z from "zod";

/** The default, where there is no one machine's memory to go by. */
export const CLUSTER_MAX_AWAKE = 100;

const name = z.string().regex(/^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/, "expected a Kubernetes name");

export const kubernetesVariables = {
  DESKHAND_RUNTIME: z.enum(["docker", "kubernetes"]).default("docker"),
  DESKHAND_KUBECONFIG: z.string().optional(),
  DESKHAND_KUBE_NAMESPACE: name.default("deskhand-sandboxes"),
  DESKHAND_KUBE_IMAGE: z.string().regex(/^\S+$/, "expected an image's name").optional(),
  DESKHAND_KUBE_STORAGE_CLASS: name.optional(),
  DESKHAND_KUBE_STORAGE_GB: z.coerce.number<string>({ error: "expected a number" }).int().min(1).default(25),
  DESKHAND_KUBE_RUNTIME_CLASS: name.optional(),
  DESKHAND_KUBE_DEVICES: z
    .string()
    .default("")
    .transform((text) => text.split(/[\s,]+/).filter(Boolean)),
  DESKHAND_KUBE_NETWORK_CHECK: z.enum(["on", "off"]).default("on"),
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
    runtimeClass: env.DESKHAND_KUBE_RUNTIME_CLASS,
    devices: env.DESKHAND_KUBE_DEVICES,
    checkNetwork: env.DESKHAND_KUBE_NETWORK_CHECK === "on",
  };
}
