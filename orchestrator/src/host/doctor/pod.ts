import { defaultProjectSettings } from "@deskhand/protocol";
import type { V1Pod } from "@kubernetes/client-node";
import { messageOf } from "../../base/errors.ts";
import { bootCommand, KILLS_WHOLE_POD } from "../runtime/kubernetes/boot.ts";
import { answer, type Cluster } from "../runtime/kubernetes/client.ts";
import { removeSandbox } from "../runtime/kubernetes/lifecycle.ts";
import { claimFor, podFor, type Template } from "../runtime/kubernetes/manifests.ts";
import { amountOf } from "../runtime/kubernetes/quantities.ts";
import { TRIAL_LABELS, tryPod } from "../runtime/kubernetes/trial.ts";
import { MAX_PROCESSES } from "../runtime/runtime.ts";
import { type Check, explain, failing, passing } from "./check.ts";

/** The name is fixed, so that the next run clears what an interrupted one left. */
const IDENTITY = { name: "deskhand-doctor", labels: TRIAL_LABELS };

/** Starts a pod as a sandbox's would be started, on a volume claim of its own. */
export async function checkPod(cluster: Cluster, template: Template): Promise<Check[]> {
  const { core, namespace } = cluster;
  const spec = { ...defaultProjectSettings, id: IDENTITY.name, pids: MAX_PROCESSES };
  const remedy = "Mend what the cluster names, and run this again.";
  try {
    await removeSandbox(cluster, IDENTITY);
    const body = claimFor(IDENTITY, spec, template);
    const claim = await answer(core.createNamespacedPersistentVolumeClaim({ namespace, body }));
    const asked = podFor(IDENTITY, spec, template, claim);
    const command = bootCommand(template, `if ${KILLS_WHOLE_POD}; then echo whole; fi`);
    const trial = tryPod(cluster, asked, command);
    const { admitted, output, failure } = await trial.finally(() => removeSandbox(cluster, IDENTITY));
    if (failure) return [explain("pod", failure, remedy)];
    const network = template.checkNetwork ? ", and could not reach the API server" : "";
    return [
      passing("pod", `A pod ran with a sandbox's image and volume${network}`),
      judgeLimits(asked, admitted),
      judgeMemory(output === "whole"),
    ];
  } catch (error) {
    return [failing("pod", messageOf(error), remedy)];
  }
}

function judgeLimits(asked: V1Pod, admitted: V1Pod): Check {
  const [wanted = {}, given = {}] = [asked, admitted].map(({ spec }) => spec?.containers[0]?.resources?.limits);
  const lowered = Object.entries(wanted).filter(([name, limit]) => amountOf(given[name] ?? limit) < amountOf(limit));
  if (lowered.length === 0) return passing("limits", "The cluster keeps a sandbox's limits as they are");
  const changes = lowered.map(([name, limit]) => `${name} from ${limit} to ${given[name]}`);
  const requests = lowered.map(([name, limit]) => `${name}: ${limit}`);
  return failing(
    "limits",
    `The cluster lowers a sandbox's limit of ${changes.join(", and of ")}`,
    `GKE Autopilot lowers limits to requests. Put \`requests: { ${requests.join(", ")} }\` in DESKHAND_KUBE_POD.`,
  );
}

function judgeMemory(killsWholePod: boolean): Check {
  if (!killsWholePod) return passing("memory", "When a sandbox runs out of memory, the node kills one process");
  return {
    ...passing("memory", "When a sandbox runs out of memory, the node kills its whole pod"),
    remedy:
      "A sandbox kills its largest process just before that, but can be too late. Set the kubelet's `singleProcessOOMKill: true` (Kubernetes 1.32 or later).",
  };
}
