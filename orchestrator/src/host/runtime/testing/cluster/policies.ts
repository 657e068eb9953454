const admission = { apiVersion: "admissionregistration.k8s.io/v1beta1", metadata: { name: "autopilot" } };
const PATH = "/spec/containers/0/resources/limits/ephemeral-storage";
const REQUEST = 'object.spec.containers[0].resources.requests["ephemeral-storage"]';

/** Lowers a pod's limit of scratch space to its request, as GKE Autopilot is documented to. */
export const LIKE_AUTOPILOT = [
  {
    ...admission,
    kind: "MutatingAdmissionPolicy",
    spec: {
      matchConstraints: {
        resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["pods"] }],
      },
      reinvocationPolicy: "Never",
      mutations: [
        {
          patchType: "JSONPatch",
          jsonPatch: { expression: `[JSONPatch{op: "replace", path: "${PATH}", value: ${REQUEST}}]` },
        },
      ],
    },
  },
  { ...admission, kind: "MutatingAdmissionPolicyBinding", spec: { policyName: "autopilot" } },
];

/** A network policy that opens the way out for pods with these labels. */
export const allowing = (matchLabels: Record<string, string>) => ({
  apiVersion: "networking.k8s.io/v1",
  kind: "NetworkPolicy",
  metadata: { name: "allowing", namespace: "deskhand-sandboxes" },
  spec: { podSelector: { matchLabels }, policyTypes: ["Egress"], egress: [{}] },
});
