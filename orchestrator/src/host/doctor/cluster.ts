import { messageOf } from "../../base/errors.ts";
import type { KubernetesSettings } from "../../base/settings/kubernetes.ts";
import { identify } from "../runtime/docker/names.ts";
import { answer, type Cluster, connect } from "../runtime/kubernetes/client.ts";
import { labelsFor, type Template } from "../runtime/kubernetes/manifests.ts";
import { readPodSettings } from "../runtime/kubernetes/pod-settings.ts";
import { requireDenyAll } from "../runtime/kubernetes/policy.ts";
import { NO_DEVICES } from "../runtime/kubernetes/profile.ts";
import { RIGHTS } from "../runtime/kubernetes/rights.ts";
import { type Check, explain, failing, passing } from "./check.ts";
import { checkPod } from "./pod.ts";

const APPLY = "Apply deploy/kubernetes.";

export async function checkCluster(settings: KubernetesSettings): Promise<{ host: string | null; checks: Check[] }> {
  let cluster: Cluster;
  let template: Template;
  try {
    template = { ...settings, pod: readPodSettings(settings.podYaml), profile: { name: "strict", reason: null } };
    cluster = connect(settings);
  } catch (error) {
    return { host: null, checks: [explain("cluster", error, APPLY)] };
  }
  const { server: host, namespace } = cluster;
  let missing: string[];
  try {
    missing = await missingRights(cluster);
  } catch (error) {
    const detail = `The cluster at ${host} cannot be asked (${messageOf(error)})`;
    return { host, checks: [failing("cluster", detail, "Check its address and the credentials.")] };
  }
  const checks = [
    passing("cluster", `Kubernetes at ${host}, with the image ${settings.image}`),
    missing.length === 0
      ? passing("rights", `Deskhand may run sandboxes in the namespace ${namespace}`)
      : failing("rights", `In ${namespace}, Deskhand may not ${missing.join(", ")}`, APPLY),
    await checkPolicy(cluster, template),
  ];
  if (checks.every(({ ok }) => ok)) checks.push(...(await checkPod(cluster, template)));
  checks.push(passing("profile", settings.devices.length > 0 ? "Probed at each start" : `strict. ${NO_DEVICES}`));
  return { host, checks };
}

async function missingRights({ authorization, namespace }: Cluster): Promise<string[]> {
  const needs = RIGHTS.flatMap(({ apiGroups: [group], resources: [path = ""], verbs }) =>
    verbs.map(async (verb) => {
      const [resource, subresource] = path.split("/");
      const body = { spec: { resourceAttributes: { namespace, group, resource, subresource, verb } } };
      const { status } = await answer(authorization.createSelfSubjectAccessReview({ body }));
      return status?.allowed ? [] : [`${verb} ${path}`];
    }),
  );
  return (await Promise.all(needs)).flat();
}

function checkPolicy(cluster: Cluster, template: Template): Promise<Check> {
  const enforcement = template.checkNetwork
    ? "Each pod checks that it is enforced"
    : "Nothing checks that it is enforced";
  return requireDenyAll(cluster, labelsFor(identify("any", "any"), template)).then(
    () => passing("network policy", `It denies everything. ${enforcement}`),
    (error) => explain("network policy", error, APPLY),
  );
}
