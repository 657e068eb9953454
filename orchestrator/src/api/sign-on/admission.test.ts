import { PersonName } from "@deskhand/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { profileOf, whyNotAdmitted } from "./admission.ts";
import { pageOf } from "./flow.ts";

const runs = { seed: 7, numRuns: 300 };
const known = { iss: "https://id.example.com", sub: "1" };

function admits(token: object, domains: string[], more = {}): boolean {
  const profile = profileOf({ ...known, ...token }, more, "groups");
  return whyNotAdmitted(profile, { name: "Acme", domains, groups: [{ group: "devs" }] }) === null;
}

test("an address counts only if the provider says that it is verified", () => {
  const marks = fc.jsonValue().filter((mark) => mark !== true && mark !== "true");
  const claims = (mark: unknown) => ({ email: "ada@example.com", email_verified: mark, groups: ["devs"] });
  fc.assert(
    fc.property(marks, (mark) => !admits(claims(mark), ["example.com"])),
    runs,
  );
  expect([undefined, true, "true"].map((mark) => admits(claims(mark), ["example.com"]))).toEqual([false, true, true]);
});

test("the mark of one address does not vouch for another", () => {
  const other = { email: "ada@elsewhere.test", email_verified: true };
  expect(admits({ email: "ada@example.com" }, ["example.com"], other)).toBe(false);
  expect(admits({ email_verified: true }, ["example.com"], { email: "ada@example.com" })).toBe(false);
});

test.for([
  ["Ada@EXAMPLE.com", true],
  ["ada@sub.example.com", false],
  ["ada@notexample.com", false],
  ["ada@example.com.evil.test", false],
  ["ada@evil.test@example.com", false],
  ["ada@example.com@evil.test", false],
  ["example.com", false],
] as const)("%s is in the domain: %s", ([email, expected]) => {
  expect(admits({ email, email_verified: true }, ["example.com"])).toBe(expected);
});

test("with no domains only a mapped group gets in, and with * everyone", () => {
  expect([["devs"], "devs", ["ops"], undefined].map((groups) => admits({ groups }, []))).toEqual([
    true,
    true,
    false,
    false,
  ]);
  expect(admits({}, ["*"])).toBe(true);
});

test("groups are found by a path or by a name with dots, and a name never holds an address", () => {
  const claims = { ...known, "https://acme.test/g": ["a"], realm: { roles: ["b", 1] }, email: "ada@example.com" };
  const groupsAt = (claim: string) => profileOf(claims, {}, claim).groups;
  expect(["https://acme.test/g", "realm.roles", "none.at.all"].map(groupsAt)).toEqual([["a"], ["b"], []]);
  expect(profileOf(claims, {}, "groups").name).toBe("ada");
});

test("whatever the provider calls someone, their name here is one that a person may have", () => {
  const nameOf = (name: string) => profileOf({ ...known, name }, {}, "groups").name;
  fc.assert(
    fc.property(fc.string({ unit: "binary", maxLength: 300, size: "max" }), (given) => {
      expect(PersonName.parse(`${nameOf(given)} 12`)).toBe(`${nameOf(given)} 12`);
    }),
    runs,
  );
  expect(["a".repeat(200), "<>"].map(nameOf)).toEqual(["a".repeat(90), "Someone"]);
});

test("a sign-in never ends at another site", () => {
  const next = fc.string({ unit: fc.constantFrom(..."/\\\t\n.:@a"), maxLength: 8 });
  fc.assert(
    fc.property(next, (text) => new URL(pageOf(text), "https://here.test").host === "here.test"),
    runs,
  );
  expect(pageOf("/tasks/1/plan?turn=2#x")).toBe("/tasks/1/plan?turn=2#x");
});
