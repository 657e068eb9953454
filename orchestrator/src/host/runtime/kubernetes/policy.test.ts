import { expect, test } from "vitest";
import { faultIn } from "./policy.ts";

const labels = { "deskhand.sandbox": "one" };
const policy = (name, spec) => ({ metadata: { name }, spec: { podSelector: {}, ...spec } });
const denyAll = policy("deny-all", { policyTypes: ["Ingress", "Egress"] });
const allowing = (podSelector) => policy("dns", { podSelector, policyTypes: ["Egress"], egress: [{}] });
const where = (key, operator, values) => ({ matchExpressions: [{ key, operator, values }] });

test("both directions have to be denied, by one policy or by two", () => {
  const [inward, outward] = ["Ingress", "Egress"].map((type) => policy(type, { policyTypes: [type] }));
  expect(faultIn([denyAll], labels)).toBeUndefined();
  expect(faultIn([inward, outward], labels)).toBeUndefined();
  for (const policies of [[], [inward], [outward]]) expect(faultIn(policies, labels)).toContain("no network policy");
});

test.each([
  [{}, true],
  [{ matchLabels: labels }, true],
  [{ matchLabels: { app: "other" } }, false],
  [where("deskhand.sandbox", "Exists"), true],
  [where("deskhand.sandbox", "DoesNotExist"), false],
  [where("deskhand.sandbox", "In", ["two"]), false],
  [where("deskhand.sandbox", "NotIn", ["one"]), false],
  [where("app", "NotIn", ["other"]), true],
])("a policy that allows something counts only if it selects the sandbox: %j", (selector, counts) => {
  expect(faultIn([denyAll, allowing(selector)], labels)?.includes("dns allows") ?? false).toBe(counts);
});
