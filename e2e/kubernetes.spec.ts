import { rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type { Task } from "@deskhand/protocol";
import { expect, test } from "@playwright/test";
import { readSettings } from "../orchestrator/src/base/settings/settings.ts";
import { connect } from "../orchestrator/src/host/runtime/kubernetes/client.ts";
import { chooseProfile } from "../orchestrator/src/host/runtime/kubernetes/profile.ts";
import { startCluster, type TestCluster } from "../orchestrator/src/host/runtime/testing/cluster/cluster.ts";
import { FOREIGN_IMAGE } from "../orchestrator/src/host/runtime/testing/cluster/config.ts";
import { createKubernetesRig, type KubernetesRig } from "../orchestrator/src/host/runtime/testing/kubernetes-rig.ts";
import { smallSandbox } from "../orchestrator/src/host/runtime/testing/rig.ts";
import { managedClusterTests } from "./testing/managed-cluster.ts";
import { environmentContract, runtimeContract } from "./testing/runtime-contract.ts";
import { TestServer } from "./testing/server.ts";

const KUBELET_WANTS = ["vm/overcommit_memory", "kernel/panic", "kernel/panic_on_oops"];
const hostSettings = () => Promise.all(KUBELET_WANTS.map((name) => readFile(`/proc/sys/${name}`, "utf8")));

test.describe("on Kubernetes", { tag: "@long" }, () => {
  let cluster: TestCluster;
  let rig: KubernetesRig;
  let before: string[];
  const say = async (id: string, script: string) => (await rig.shell(id, script)).output;
  const names = (kind: string) => cluster.kubectl("get", kind, "--output", "name");

  test.beforeAll(async () => {
    // It may have to wait for another file's cluster to end.
    test.setTimeout(2_700_000);
    before = await hostSettings();
    cluster = await startCluster(readSettings(process.env));
    await cluster.applyBase();
  });
  test.afterAll(async () => {
    await cluster?.close();
    expect(await hostSettings()).toEqual(before);
  });
  test.beforeEach(() => {
    rig = createKubernetesRig(cluster);
  });
  test.afterEach(async () => {
    const { status, expectedStatus } = test.info();
    if (status !== expectedStatus) console.log(await cluster.kubectl("describe", "pods"), await cluster.logs());
    await rig.close();
  });

  runtimeContract(() => rig);

  test("a pod has no token, no names, no root, and does not start while its network is open", async () => {
    await rig.launch("one");
    expect(await say("one", "ps -eo user= | sort -u | xargs")).toBe("agent desk nobody");
    expect(await say("one", "ls /run/secrets /var/run/secrets")).toMatch(/No such file.*No such file/s);
    expect(await say("one", "grep -v '^#' /etc/resolv.conf")).toBe("nameserver 127.0.0.1");
    expect(await say("one", "grep -ac KUBERNETES /proc/$(pgrep -f 'worker[.]mjs')/environ")).toBe("0");
    expect(await say("one", "touch /home/mine; ls /home/desk /root/termination-log")).toMatch(/(denied.*){3}/s);
    expect(await say("one", "stat -c %U .profile; grep Seccomp: /proc/1/status")).toBe("agent\nSeccomp:\t2");
    expect(await say("one", "sudo apt-get purge jq")).toContain("Only 'update' and 'install");
    expect(await say("one", "docker ps")).toMatch(/strict profile.*This is a test/s);

    await cluster.order("open-network");
    try {
      await rig.runtime.create({ id: "two", ...smallSandbox });
      await rig.runtime.start("two");
      await expect
        .poll(() => rig.runtime.observe("two"))
        .toMatchObject({ kind: "exited", cause: expect.stringContaining("does not enforce the network policy") });
      expect(await rig.runtime.logs("two", 5)).toBe("");
    } finally {
      await cluster.order("close-network");
    }

    const addRule = [{ op: "add", path: "/spec/egress", value: [{}] }];
    const patch = (steps: object[]) =>
      cluster.kubectl("patch", "networkpolicy/deny-all", "--type", "json", "--patch", JSON.stringify(steps));
    await patch(addRule);
    await expect(rig.runtime.start("two"))
      .rejects.toThrow("the network policy deny-all allows a sandbox traffic")
      .finally(() => patch([{ op: "remove", path: "/spec/egress" }]));
  });

  test("what the cluster refuses or cannot place is said in its own words", async () => {
    const { runtime } = rig;
    await runtime.create({ id: "one", ...smallSandbox });
    await expect(rig.sibling({ runtimeClass: "gvisor" }).start("one")).rejects.toThrow(
      /RuntimeClass "gvisor" not found/,
    );

    const homeless = rig.sibling({ storageClass: "missing" });
    await homeless.create({ id: "two", ...smallSandbox });
    await homeless.start("two");
    await expect
      .poll(() => runtime.observe("two"))
      .toMatchObject({ kind: "running", waiting: expect.stringMatching(/^Waiting for a node: .*unbound/) });

    const foreign = rig.sibling({ image: FOREIGN_IMAGE });
    await foreign.start("one");
    await expect
      .poll(() => foreign.observe("one"))
      .toMatchObject({ kind: "exited", cause: expect.stringContaining("not built for the architecture of the node") });

    expect(await runtime.ask?.(["echo", "an answer"])).toBe("an answer");

    const wantsNested = { ...rig.template, devices: ["devices.test/fuse"] };
    expect(await chooseProfile(connect(wantsNested), wantsNested, () => {})).toMatchObject({
      name: "strict",
      reason: expect.stringContaining("violates PodSecurity"),
    });
  });

  managedClusterTests(() => ({ cluster, rig }));

  async function withServer(work: (deskhand: TestServer) => Promise<void>, env = {}): Promise<void> {
    const deskhand = new TestServer({
      ...cluster.env,
      ...env,
      DOCKER_HOST: "unix:///nonexistent",
      DESKHAND_RESTART_DELAYS: "0,0,0",
    });
    try {
      await work(await deskhand.start());
    } catch (error) {
      console.log(deskhand.output.slice(-4000));
      throw error;
    } finally {
      await deskhand.stop();
      rmSync(deskhand.folder, { recursive: true, force: true });
    }
  }

  test("tasks, resumes and forks start from an environment", () =>
    withServer(async (deskhand) => {
      await environmentContract(deskhand);
      await deskhand.stop();
      await deskhand.json("uninstall", "--yes");
    }));

  test("a task takes a spare's pod", () =>
    withServer(
      async (deskhand) => {
        const project = await deskhand.addProject();
        const warm = new RegExp(`"projectId":"${project.id}","sandboxId":"(\\w+)","msg":"A spare is warm"`);
        await expect.poll(() => deskhand.output, { timeout: 300_000 }).toMatch(warm);
        const its = `deskhand.sandbox=${warm.exec(deskhand.output)?.[1]}`;
        const spare = await cluster.kubectl("get", "pods", "-l", its, "--output", "jsonpath={.items[*].metadata.uid}");
        const task = await deskhand.startTask("$ echo draft > notes.txt", { project });
        expect((await task.settled()).sandbox).toMatchObject({ runtimeId: spare, restarts: 0 });
        expect(await task.sh("cat notes.txt")).toBe("draft\n");
        await deskhand.stop();
        await deskhand.json("uninstall", "--yes");
        expect(await names("pods,pvc")).toBe("");
      },
      { DESKHAND_SPARES: "1" },
    ));

  test("with no Docker, the demo runs, and a task outlasts sleep, an eviction and a lost node", () =>
    withServer(async (deskhand) => {
      await test.step("doctor", async () => {
        const checksWith = async (env = {}) =>
          JSON.parse((await deskhand.cli(["doctor", "--json"], { env })).stdout).checks;
        const passed = ["cluster", "rights", "network policy", "pod", "limits", "memory"].map((name) =>
          expect.objectContaining({ name, ok: true }),
        );
        expect(await checksWith()).toEqual(expect.arrayContaining(passed));
        expect(await checksWith({ DESKHAND_KUBE_NAMESPACE: "deskhand" })).toContainEqual(
          expect.objectContaining({ name: "rights", ok: false, detail: expect.stringContaining("create pods") }),
        );
      });

      await test.step("the demo", async () => {
        const demo: Task = await deskhand.json("demo");
        expect(demo).toMatchObject({ stage: "code_review", sandbox: { restarts: 0 } });
        expect(await deskhand.json("task", "thread", demo.id)).toContainEqual(
          expect.objectContaining({ kind: "reply", text: expect.stringContaining("The test passes now") }),
        );
        expect(await deskhand.json("task", "merge", demo.id)).toMatchObject({ stage: "done" });
        await expect.poll(() => names("pods,pvc")).toBe("");
      });

      const task = await deskhand.startTask("$ echo draft > notes.txt");
      await task.settled();
      const isBack = async (attempt: number) => {
        await task.until(({ sandbox }) => sandbox.state === "running" && sandbox.attempt === attempt);
        expect(await task.sh("cat notes.txt ~/.cache/only-here")).toBe("draft\nvolume\n");
      };
      // Checkpoints leave this out, so it shows that the claim was kept.
      await task.sh("mkdir -p ~/.cache; echo volume > ~/.cache/only-here");

      await test.step("sleep deletes the pod and keeps the claim", async () => {
        await task.act("sleep");
        await task.until(({ sandbox }) => sandbox.state === "sleeping");
        expect(await names("pods,pvc")).toMatch(/^persistentvolumeclaim\/\S+\n$/);
        await task.act("resume");
        await isBack(2);
      });

      await test.step("a drained node: evicted, then unschedulable, then back", async () => {
        await cluster.kubectl("drain", "node", "--delete-emptydir-data");
        await task.entry(({ kind, text }) => kind === "notice" && text.startsWith("The pod was evicted: Eviction API"));
        await task.until(({ sandbox }) => /^Waiting for a node: .*unschedulable/.test(sandbox.reason ?? ""));
        await cluster.kubectl("uncordon", "node");
        await isBack(3);
      });

      await test.step("a lost node", async () => {
        await cluster.order("silence-node");
        try {
          await task.entry(
            ({ kind, text }) => kind === "notice" && text.startsWith("The sandbox's node, node, was lost"),
          );
          await task.until(({ sandbox }) => /^Waiting for a node: .*taint/.test(sandbox.reason ?? ""));
        } finally {
          await cluster.order("revive-node");
        }
        await isBack(4);
      });

      await test.step("uninstalling leaves nothing in the cluster", async () => {
        await deskhand.stop();
        expect(await deskhand.json("uninstall", "--yes")).toMatchObject({ sandboxes: 1 });
        expect(await names("pods,pvc")).toBe("");
      });
    }));
});
