import { describeFinding, type OwnRun, type Summary, type TaskCheck } from "@deskhand/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findingsOf, type Grounds, verdictOf } from "./findings.ts";

const commit = "3f2a9c1".padEnd(40, "0");
const check = (more: Partial<TaskCheck> = {}): TaskCheck => ({
  ...{ name: "test", command: "npm test", state: "passed", commit, commits: { shop: commit } },
  ...{ stale: false, failsOnBase: false, exitCode: 0, reason: null, startedAt: null, endedAt: null, ...more },
});
const tokens = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0, estimated: 0, total: 0 };
const usage = { ...tokens, requests: 0, cost: null, unpriced: 0 };
const failedRun: OwnRun = { command: "npm test", result: "failed" };

type Given = Partial<Summary["seen"] & Summary["reported"] & Pick<Grounds, "wanted" | "onMerging" | "task">>;

/** The verdict, and then each finding. */
function judge(given: Given): string[] {
  const { checks = [], wanted = checks, onMerging = [] } = given;
  const findings = findingsOf({
    task: given.task ?? { stage: "code_review", outcome: "completed", conflict: null },
    seen: { changes: [], warnings: [], hosts: [], usage, ...given, checks },
    reported: { message: null, checklist: [], runs: [], screenshots: [], ...given },
    ...{ wanted, onMerging },
  });
  return [verdictOf(findings).text, ...findings.map(describeFinding)];
}

const UNCHECKED = "The project has no checks, so nothing was checked.";

test("with no checks, a failed run stands beside the claim that denies it", () => {
  expect(judge({ runs: [failedRun], message: "I fixed it. **All tests pass.**" })).toEqual([
    "Problems found",
    "The agent's own run failed: npm test",
    "Yet the agent says: All tests pass.",
    UNCHECKED,
  ]);
  expect(judge({ message: "12 tests passed, 0 failed" })).toContain(
    "The agent finished no test run, yet it says: 12 tests passed, 0 failed",
  );
  expect(judge({ runs: [failedRun], message: "The tests do not pass." }).join()).not.toContain("says");
});

test("a passed check answers the agent's failed run only if it runs the same", () => {
  expect(judge({ checks: [check()], runs: [failedRun], message: "All tests pass." })[0]).toBe("All checks passed");
  expect(judge({ checks: [check({ command: "npm run lint" })], runs: [failedRun] })[0]).toBe("Needs a closer look");
});

test.each([
  "Do not merge",
  "DO NOT MERGE!",
  "Please don’t merge this yet.",
  "Do **not** merge: the migration drops a column.",
  "Do not merge until the key is rotated.",
  "This shouldn't be merged as it stands.",
  "It is not ready to merge.",
  "I'd hold off on merging.",
])("%j is lifted from anywhere in a long message", (words) => {
  const filler = "I tidied the cart. ".repeat(200);
  for (const message of [`${filler}\n${words}`, `${words}\n${filler}`, `${filler}\r\n- ${words}\r\n${filler}`]) {
    const [verdict, first] = judge({ checks: [check()], message });
    expect([verdict, first]).toEqual(["Problems found", `The agent warns: ${words.replaceAll("*", "")}`]);
  }
});

test.each(["Empty cells do not merge with their neighbours.", "It is ready to merge.", "We don't ship to Mars."])(
  "%j is no warning",
  (message) => {
    expect(judge({ message })).toEqual(["Not checked", UNCHECKED]);
  },
);

test("a later turn does not bury a warning, and an admission is noted", () => {
  expect(judge({ message: "Mended.", onMerging: ["Do not merge this."] })).toContain(
    "Earlier, the agent warned: Do not merge this.",
  );
  expect(judge({ checks: [check()], message: "Done. I wasn't able to test the upgrade." }).slice(0, 2)).toEqual([
    "Needs a closer look",
    "The agent notes: I wasn't able to test the upgrade.",
  ]);
});

test.each<[Given, string]>([
  [{ checks: [check({ state: "failed" })] }, "Problems found"],
  [{ checks: [check({ state: "error" })] }, "Problems found"],
  [{ checks: [check({ state: "running" })] }, "Checks are running"],
  [{ checks: [check({ state: "failed", failsOnBase: true })] }, "Needs a closer look"],
  [{ checks: [check({ stale: true })] }, "Needs a closer look"],
  [{ checks: [check()], wanted: [{ name: "test" }, { name: "lint" }] }, "Needs a closer look"],
  [{ checks: [check()], checklist: [{ state: "open", title: "Docs" }] }, "Needs a closer look"],
  [{ checks: [check()], task: { stage: "code_review", outcome: "interrupted" } }, "Problems found"],
  [{ checks: [check()], task: { stage: "implementing", outcome: null } }, "Work in progress"],
])("case %#: only current, passed checks and nothing else make a good verdict", (given, verdict) => {
  expect(judge(given)[0]).toBe(verdict);
});

test("nothing that the agent says hides a finding of Deskhand's, or makes the verdict good", () => {
  const words = fc.oneof(fc.constantFrom("All checks passed.", "Ready to merge.", "\n"), fc.string());
  const states = fc.constantFrom(...(["failed", "error", "queued"] as const));
  const holds = (parts: string[], state: TaskCheck["state"]) => {
    const checks = [check({ state })];
    const [verdict, ...findings] = judge({ checks, message: parts.join(" ") });
    expect(verdict).not.toBe("All checks passed");
    expect(findings).toEqual(expect.arrayContaining(judge({ checks }).slice(1)));
  };
  fc.assert(fc.property(fc.array(words), states, holds), { seed: 16, numRuns: 100 });
});
