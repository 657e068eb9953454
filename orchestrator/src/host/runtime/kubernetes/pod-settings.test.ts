import { expect, test } from "vitest";
import { readPodSettings } from "./pod-settings.ts";

const CLEAN = `labels:
  version: 1.10
annotations:
  karpenter.sh/do-not-disrupt: false
tolerations:
  - { key: example.com/spot, operator: Exists, effect: NoExecute, tolerationSeconds: 30 }
`;

test("values stay as they were written, however the file was saved", () => {
  const expected = {
    labels: { version: "1.10" },
    annotations: { "karpenter.sh/do-not-disrupt": "false" },
    tolerations: [{ key: "example.com/spot", operator: "Exists", effect: "NoExecute", tolerationSeconds: 30 }],
  };
  const untidy = `\uFEFF---\n# Mine\n${CLEAN}nodeSelector:\n  # pool: old\n---\n`.replaceAll("\n", "  \r\n");
  for (const text of [CLEAN, untidy]) expect(readPodSettings(text)).toEqual(expected);
  for (const text of ["", "# Nothing yet\n"]) expect(readPodSettings(text)).toEqual({});
});

test.each([
  ["hostNetwork: true", '"hostNetwork" cannot be set. The keys are labels, annotations, nodeSelector'],
  ["labels: { deskhand.sandbox: other }", "Deskhand sets the keys"],
  ["annotations: { deskhand.spec: x }", "Deskhand sets the keys"],
  ["annotations: { container.apparmor.security.beta.kubernetes.io/sandbox: unconfined }", "would loosen"],
  ["annotations: { k8s.v1.cni.cncf.io/networks: lan }", "would loosen"],
  ["labels: { team: two words }", "labels.team: Give at most 63 letters"],
  ["tolerations: [{ operator: Exists }]", "tolerations[0].key: It is missing."],
  ["tolerations: [{ key: a, operator: Exists, value: b }]", "Give no value"],
  ["tolerations: [{ key: a, effect: noschedule }]", "Give NoSchedule, PreferNoSchedule or NoExecute."],
  ["imagePullSecrets: registry", "imagePullSecrets: Give a list."],
  ["requests: { memory: 512m }", "requests.memory: Give an amount such as 512Mi or 2Gi."],
  ["requests: { memory: 2GB }", "requests.memory: Give an amount"],
  ["labels: {\nrequests: [", "Line 2"],
  ["labels: { a: b }\n---\nlabels: { c: d }", "Give one YAML document."],
  ["sandboxes.yaml", "Give a set of named values."],
])("%s is refused", (text, words) => {
  expect(() => readPodSettings(text)).toThrow("DESKHAND_KUBE_POD is not valid. ");
  expect(() => readPodSettings(text)).toThrow(words);
});
