import { rmSync } from "node:fs";
import { expect, test } from "@playwright/test";
import type { Diagnosis } from "../../orchestrator/src/host/doctor/doctor.ts";
import { readPodSettings } from "../../orchestrator/src/host/runtime/kubernetes/pod-settings.ts";
import type { TestCluster } from "../../orchestrator/src/host/runtime/testing/cluster/cluster.ts";
import { FOREIGN_IMAGE } from "../../orchestrator/src/host/runtime/testing/cluster/config.ts";
import { allowing, LIKE_AUTOPILOT } from "../../orchestrator/src/host/runtime/testing/cluster/policies.ts";
import type { KubernetesRig } from "../../orchestrator/src/host/runtime/testing/kubernetes-rig.ts";
import { smallSandbox } from "../../orchestrator/src/host/runtime/testing/rig.ts";
import { TestServer } from "./server.ts";

const POD_SETTINGS = `
labels: { team: shop }
annotations: { cluster-autoscaler.kubernetes.io/safe-to-evict: true }
nodeSelector: { kubernetes.io/os: linux }
tolerations: [{ key: dedicated, value: agents }]
priorityClassName: low
imagePullSecrets: [{ name: registry }]
requests: { cpu: 100m, memory: 2Gi }`;

/** What a managed cluster asks of a sandbox's pod, and does to it. */
export function managedClusterTests(current: () => { cluster: TestCluster; rig: KubernetesRig }): void {
  test("a pod takes the cluster owner's settings, and one that waits is replaced when they change", async () => {
    const { cluster, rig } = current();
    await cluster.kubectl("create", "priorityclass", "low", "--value=-5");
    await cluster.kubectl("taint", "node", "node", "dedicated=agents:NoSchedule");
    try {
      await rig.runtime.create({ id: "one", ...smallSandbox });
      await rig.runtime.start("one");
      await expect.poll(() => rig.runtime.observe("one")).toMatchObject({ waiting: expect.stringContaining("taint") });

      const chosen = rig.sibling({ pod: readPodSettings(POD_SETTINGS) });
      expect(await chosen.observe("one")).toMatchObject({ cause: expect.stringContaining("The settings changed") });
      await chosen.start("one");
      await expect
        .poll(() => chosen.observe("one"))
        .toEqual({ kind: "running", runtimeId: expect.any(String), outdated: false });
    } finally {
      await cluster.kubectl("taint", "node", "node", "dedicated-");
    }
    const read = async (kind: string) =>
      JSON.parse(await cluster.kubectl("get", kind, rig.nameOf("one"), "--output", "json"));
    expect(await read("pod")).toMatchObject({
      metadata: {
        labels: { team: "shop", "deskhand.sandbox": "one" },
        annotations: {
          "karpenter.sh/do-not-disrupt": "true",
          "cluster-autoscaler.kubernetes.io/safe-to-evict": "true",
        },
        ownerReferences: [{ uid: (await read("pvc")).metadata.uid, controller: true }],
      },
      spec: {
        nodeSelector: { "kubernetes.io/os": "linux" },
        priority: -5,
        imagePullSecrets: [{ name: "registry" }],
        containers: [{ resources: { requests: { cpu: "100m", memory: "1Gi" } } }],
      },
    });
  });

  test("doctor runs a pod, and names what a cluster does to it", async () => {
    const { cluster } = current();
    const deskhand = new TestServer(cluster.env);
    const failures = async (env = {}) => {
      const { checks }: Diagnosis = JSON.parse((await deskhand.cli(["doctor", "--json"], { env })).stdout);
      return checks.flatMap(({ ok, name, detail, remedy }) => (ok ? [] : `${name}: ${detail} ${remedy}`)).join("\n");
    };
    await cluster.create(...LIKE_AUTOPILOT, allowing({ team: "shop" }));
    try {
      await expect
        .poll(failures)
        .toMatch(/^limits: .* ephemeral-storage from 10Gi to 512Mi.*requests: { ephemeral-storage: 10Gi }/);
      expect(await failures({ DESKHAND_KUBE_POD: "requests: { ephemeral-storage: 10Gi }" })).toBe("");
      expect(await failures({ DESKHAND_KUBE_POD: "labels: { team: shop }" })).toContain("allows a sandbox traffic");
      expect(await failures({ DESKHAND_KUBE_POD: "hostNetwork: true" })).toContain('"hostNetwork" cannot be set');
      expect(await failures({ DESKHAND_KUBE_POD: "priorityClassName: none" })).toContain("no PriorityClass");
      expect(await failures({ DESKHAND_KUBE_IMAGE: FOREIGN_IMAGE })).toMatch(/^pod: .* architecture/);
      expect(await cluster.kubectl("get", "pods,pvc", "--output", "name")).toBe("");
    } finally {
      await cluster.kubectl("delete", "mutatingadmissionpolicybinding/autopilot", "networkpolicy/allowing");
      rmSync(deskhand.folder, { recursive: true });
    }
  });
}
