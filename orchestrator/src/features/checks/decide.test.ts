import { describeUnmetChecks, isPending } from "@deskhand/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decide, type Event, type Run } from "./decide.ts";

const step = fc.record({
  commit: fc.constantFrom("a", "a", "a", "b"),
  command: fc.constantFrom("make", "make", "make", "make all"),
  busy: fc.boolean(),
  afterTurn: fc.boolean(),
  personSpoke: fc.constantFrom(false, false, false, true),
  happens: fc.constantFrom("look", "again", "passed", "failed", "failed", "error"),
  /** How many runs ago the one began whose results arrive. */
  age: fc.constantFrom(0, 0, 1),
});

test("in any order of events, a pass is of the present commit and command, and the rounds are bounded", () => {
  const seen = { passes: 0, tells: 0 };
  const property = fc.property(fc.array(step, { minLength: 30, maxLength: 60 }), fc.nat(2), (steps, checkRounds) => {
    const begun: Run[] = [];
    const passed = new Set<string>();
    let [run, told]: [Run | null, number] = [null, 0];
    for (const [index, { commit, command, happens, age, ...agent }] of steps.entries()) {
      const of = begun.at(-1 - age);
      let event: Event = { type: happens === "again" ? "again" : "look" };
      if (of && happens !== "look" && happens !== "again") {
        event = { type: "results", id: of.id, checks: of.checks.map((check) => ({ ...check, state: happens })) };
        if (happens === "passed") passed.add(`${of.checks[0]?.commit} ${of.checks[0]?.command}`);
      }
      const settings = { checks: [{ name: "test", command }], checkRounds };
      const world = { settings, commits: { app: commit }, mayTell: !agent.busy, freshId: `${index}` };
      const next = decide({ ...agent, ...world, run, stage: "code_review" }, event);
      run = next.run;
      if (run?.id === `${index}`) begun.push(run);

      const checks = run?.checks ?? [];
      if (describeUnmetChecks(settings.checks, checks) === null) {
        seen.passes++;
        expect(passed).toContain(`${commit} ${command}`);
      }
      // Nobody waits for a check that nothing will run.
      if (!agent.busy) expect(checks.some(isPending)).toBe(run?.pending);
      if (agent.personSpoke || happens === "passed") told = 0;
      if (!next.tell) continue;
      seen.tells++;
      expect([++told <= checkRounds, checks[0]]).toMatchObject([true, { state: "failed", commit, stale: false }]);
    }
  });
  fc.assert(property, { seed: 16, numRuns: 200 });
  expect(Math.min(seen.passes, seen.tells)).toBeGreaterThan(20);
});
