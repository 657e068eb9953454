import { expect, test } from "vitest";
import { stateOf } from "./pod-state.ts";

// The states that the tests on a real cluster do not bring about.
const podWith = (status, state, metadata = {}) => ({
  metadata: { uid: "u", annotations: { "deskhand.template": "template" }, ...metadata },
  spec: { nodeName: "n1", containers: [{ resources: { limits: { memory: "4Gi" } } }] },
  status: { ...status, containerStatuses: [{ state }] },
});
const disrupted = (reason, message) => ({
  conditions: [{ type: "DisruptionTarget", status: "True", reason, message }],
});
const deleted = { deletionTimestamp: new Date(0) };
const running = { running: {} };

test.each([
  [
    podWith({ phase: "Failed", reason: "Evicted", message: "The node was low on memory. " }, { terminated: {} }),
    { kind: "exited", cause: "The pod was evicted: The node was low on memory." },
  ],
  [
    podWith(disrupted("PreemptionByScheduler", "preempting"), running, deleted),
    { kind: "exited", cause: "The pod was evicted: preempting" },
  ],
  [podWith(disrupted("EvictionByEvictionAPI"), running), { kind: "running" }],
  [podWith(disrupted("DeletionByTaintManager"), running, deleted), { cause: "The sandbox's node, n1, was lost" }],
  [podWith({}, running, deleted), { kind: "exited", cause: "The pod was deleted" }],
  [
    podWith({ phase: "Failed" }, { terminated: { exitCode: 137, reason: "OOMKilled" } }),
    { outOfMemory: true, cause: expect.stringContaining("its whole pod was killed. Its limit was 4Gi") },
  ],
  [
    podWith({ phase: "Failed", reason: "Evicted", message: "Pod ephemeral local storage usage exceeds 512Mi. " }, {}),
    { cause: expect.stringContaining("512Mi. Raise `requests.ephemeral-storage`") },
  ],
  [
    podWith({}, { waiting: { reason: "ErrImagePull", message: "no match for platform in manifest: not found" } }),
    { kind: "exited", cause: expect.stringContaining("not built for the architecture of the node n1") },
  ],
  [
    podWith({ phase: "Failed", reason: "OutOfmemory", message: "Pod was rejected" }, {}),
    { kind: "exited", cause: "The node ended the pod: Pod was rejected" },
  ],
  [
    podWith({}, { waiting: { reason: "ImagePullBackOff", message: "Back-off pulling" } }),
    { kind: "running", waiting: "Starting the pod: Back-off pulling" },
  ],
  [podWith({}, { waiting: { reason: "InvalidImageName" } }), { kind: "exited", cause: "The image cannot be used" }],
])("a pod's status becomes a reason (%#)", (pod, expected) => {
  expect(stateOf(pod, "template")).toMatchObject(expected);
});
