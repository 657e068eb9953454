import type { V1LabelSelector, V1NetworkPolicy } from "@kubernetes/client-node";
import { UserError } from "../../../base/errors.ts";
import { answer, type Cluster } from "./client.ts";

type Labels = Record<string, string>;

/** Deskhand may read the namespace's policies but not write them, so a fault of its own cannot open the network. */
export async function requireDenyAll({ networking, namespace }: Cluster, labels: Labels): Promise<void> {
  const { items } = await answer(networking.listNamespacedNetworkPolicy({ namespace }));
  const fault = faultIn(items, labels);
  if (fault) throw new UserError("network_open", `In the namespace ${namespace}, ${fault}`);
}

/** Policies add up: a pod is cut off only if each direction has one, and none of them has a rule. */
export function faultIn(policies: V1NetworkPolicy[], labels: Labels): string | undefined {
  const applying = policies.filter(({ spec }) => selects(spec?.podSelector, labels));
  for (const type of ["Ingress", "Egress"]) {
    const limiting = applying.filter(({ spec }) => spec?.policyTypes?.includes(type));
    if (limiting.length === 0) return "no network policy denies a sandbox's traffic. Apply deploy/kubernetes.";
    const open = limiting.find(({ spec }) => (type === "Ingress" ? spec?.ingress : spec?.egress)?.length);
    if (open) return `the network policy ${open.metadata?.name} allows a sandbox traffic. Remove it, or narrow it.`;
  }
  return undefined;
}

function selects({ matchLabels = {}, matchExpressions = [] }: V1LabelSelector = {}, labels: Labels): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values }) => {
      const value = labels[key];
      const matches = value !== undefined && (!values?.length || values.includes(value));
      return operator === "In" || operator === "Exists" ? matches : !matches;
    })
  );
}
