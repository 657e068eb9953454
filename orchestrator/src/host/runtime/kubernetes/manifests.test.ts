import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { readSettings } from "../../../base/settings/settings.ts";
import { identify } from "../docker/names.ts";
import { podFor } from "./manifests.ts";
import { readPodSettings } from "./pod-settings.ts";
import { RIGHTS } from "./rights.ts";

const env = { DESKHAND_RUNTIME: "kubernetes", DESKHAND_KUBE_IMAGE: "desktop" };
const spec = { id: "one", cpus: 2, memoryMb: 4096, pids: 512 };

function podWith(changes, profile, more = {}) {
  const { kubernetes } = readSettings({ ...env, ...more });
  const template = {
    ...kubernetes,
    pod: readPodSettings(kubernetes.podYaml),
    profile: { name: profile, reason: null },
  };
  return podFor(identify("installation", "one"), { ...spec, ...changes }, template).spec;
}

test("the shipped Role grants the rights that doctor checks, and no others", () => {
  const text = readFileSync(new URL("../../../../../deploy/kubernetes/sandboxes.yaml", import.meta.url), "utf8");
  const objects = parseAllDocuments(text).map((document) => document.toJS());
  expect(objects.find(({ kind }) => kind === "Role").rules).toEqual(RIGHTS);
});

test("a pod never requests more than its limits", () => {
  expect(podWith({}, "strict").containers[0].resources).toMatchObject({
    requests: { cpu: "250m", memory: "1536Mi" },
    limits: { cpu: "2000m", memory: "4096Mi" },
  });
  expect(podWith({ memoryMb: 512 }, "strict").containers[0].resources.requests.memory).toBe("512Mi");
  const DESKHAND_KUBE_POD = "requests: { cpu: 0.5, memory: 64Gi, ephemeral-storage: 20G }";
  expect(podWith({}, "strict", { DESKHAND_KUBE_POD }).containers[0].resources).toEqual({
    requests: { cpu: "0.5", memory: "4096Mi", "ephemeral-storage": "20G" },
    limits: { cpu: "2000m", memory: "4096Mi", "ephemeral-storage": "20G" },
  });
});

test("only a nested pod is relaxed, in a user namespace, and a project can still choose strict", () => {
  const devices = { DESKHAND_KUBE_DEVICES: "devices.test/fuse" };
  expect(podWith({}, "nested", devices)).toMatchObject({
    hostUsers: false,
    containers: [{ securityContext: { procMount: "Unmasked" }, resources: { limits: { "devices.test/fuse": "1" } } }],
  });
  for (const pod of [podWith({ strict: true }, "nested", devices), podWith({}, "strict", devices)]) {
    expect(JSON.stringify(pod)).not.toMatch(/Unmasked|Unconfined|devices\.test/);
  }
});

test("settings that Kubernetes cannot use are named", () => {
  expect(() => readSettings({ DESKHAND_RUNTIME: "kubernetes" })).toThrow("DESKHAND_KUBE_IMAGE is not valid");
  expect(() => readSettings({ ...env, DESKHAND_KUBE_NAMESPACE: "a/b" })).toThrow(
    "DESKHAND_KUBE_NAMESPACE is not valid",
  );
  expect(readSettings({ DESKHAND_KUBE_IMAGE: "desktop" }).kubernetes).toBeUndefined();
});
