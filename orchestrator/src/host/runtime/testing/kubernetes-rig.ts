import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { readSettings } from "../../../base/settings/settings.ts";
import { identify } from "../docker/names.ts";
import { connect } from "../kubernetes/client.ts";
import { createKubernetesRuntime } from "../kubernetes/kubernetes-runtime.ts";
import { exec } from "../kubernetes/link.ts";
import type { Template } from "../kubernetes/manifests.ts";
import type { Runtime } from "../runtime.ts";
import { IMAGES, type TestCluster } from "./cluster/cluster.ts";
import { type ContractRig, smallSandbox } from "./rig.ts";

export interface KubernetesRig extends ContractRig {
  template: Template;
  sibling(changes?: Partial<Template> & { installationId?: string }): Runtime;
  nameOf(id: string): string;
}

/** A new installation on the cluster, with the real image around a stand-in for `desk`. */
export function createKubernetesRig({ env }: TestCluster): KubernetesRig {
  const { kubernetes } = readSettings({ ...env, DESKHAND_KUBE_IMAGE: IMAGES.standIn });
  if (!kubernetes) throw new Error("The cluster's settings do not choose Kubernetes");
  const template: Template = { ...kubernetes, pod: {}, profile: { name: "strict", reason: "This is a test." } };
  const cluster = connect(template);
  const ownId = randomUUID();
  const nameOf = (id: string): string => identify(ownId, id).name;
  const sibling: KubernetesRig["sibling"] = ({ installationId = ownId, ...changes } = {}) =>
    createKubernetesRuntime(cluster, { ...template, ...changes }, installationId);
  const runtime = sibling();
  return {
    runtime,
    template,
    sibling,
    nameOf,
    async launch(id) {
      await runtime.create({ id, ...smallSandbox });
      await runtime.start(id);
      while ("waiting" in (await runtime.observe(id))) await delay(200);
      const link = await runtime.openLink(id);
      link.write("ping");
      for await (const _ of link) return;
      throw new Error(`The sandbox did not answer: ${await runtime.logs(id, 20)}`);
    },
    async shell(id, script) {
      const asAgent = "setpriv --reuid agent --regid agent --clear-groups env -C /home/agent".split(" ");
      const command = [...asAgent, "bash", "-c", `exec 2>&1; ${script}`];
      const chunks: Buffer[] = [];
      const output = await exec(cluster, nameOf(id), command);
      await once(
        output.on("data", (chunk) => chunks.push(chunk)),
        "close",
      );
      return { output: Buffer.concat(chunks).toString().trim() };
    },
    async close() {
      await Promise.all((await runtime.list()).map(({ id }) => runtime.remove(id)));
    },
  };
}
