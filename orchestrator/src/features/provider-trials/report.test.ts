import type { Entry, ProviderTrial, Sandbox, ToolCall, Usage } from "@deskhand/protocol";
import { expect, test } from "vitest";
import { describe } from "../../services/models/gateway/faults.ts";
import type { Evidence } from "./evidence.ts";
import { createReporting } from "./report.ts";
import { MAX_TOKENS } from "./verdict.ts";

const LINE = "deskhand-1234";
const common = { seq: 1, revision: 1, createdAt: new Date(0).toISOString() };
const sandbox: Sandbox = {
  ...{ state: "running", attempt: 1, restarts: 0, maxRestarts: 3, restartAt: null, runtimeId: null },
  ...{ reason: null, queuePlace: null, lastLog: null, diskBytes: null, startup: null },
};
const NOTHING: Usage = {
  ...{ input: 0, cacheRead: 0, cacheWrite: 0, output: 0, estimated: 0, total: 0 },
  ...{ requests: 0, cost: null, unpriced: 0 },
};

function call(status: ToolCall["status"], output = ""): Entry {
  return {
    ...common,
    kind: "tool",
    text: `write\n${output}`,
    tool: { title: "write", kind: "edit", status, diffs: [] },
  };
}
const warning = (text: string): Entry => ({ ...common, kind: "notice", level: "warning", text });
const retryAt = (seconds: number) => ({ at: new Date(seconds * 1000).toISOString(), reason: "It answered 429." });

type Seen = Partial<Omit<Evidence, "task" | "usage"> & Evidence["task"] & { usage: Partial<Usage> }>;

/** Returns a function that reports on one test, as it stands after so many seconds. */
function begin(): (seconds: number, seen: Seen, serverStops?: boolean) => ProviderTrial {
  const subject = { provider: "local", model: "small", agent: "opencode", scripted: false };
  const reportOn = createReporting({ subject, line: LINE, timeoutSeconds: 300, startedAt: 0 });
  return (seconds, { usage, ...seen }, serverStops = false) => {
    const task = { sandbox, outcome: null, summary: null, retry: null, needs: null, ...seen };
    const evidence = { reason: null, entries: [], answered: false, file: null, ...seen, task };
    return reportOn({ ...evidence, usage: { ...NOTHING, ...usage } }, seconds * 1000, serverStops);
  };
}

const failureOf = ({ steps }: ProviderTrial) => steps.find(({ state }) => state === "failed");
const written = { answered: true, entries: [call("completed")], file: `${LINE}\n` };

test("each step keeps the time at which it first passed", () => {
  const at = begin();
  expect(at(1, {})).toMatchObject({ state: "running", activity: "Waiting for the model." });
  at(4, { answered: true });
  at(5, { answered: true, entries: [call("running")] });
  expect(at(6, written).state).toBe("running");
  const report = at(9, { ...written, outcome: "completed" });
  expect(report).toMatchObject({ state: "passed", activity: null, seconds: 9 });
  expect(report.steps.map(({ seconds }) => seconds)).toEqual([4, 5, 6, 9]);
});

test.each<[string, Seen, string, RegExp]>([
  ["an end with no answer", {}, "reached", /no answer from the model/],
  ["talk alone", { answered: true }, "called_tool", /without calling a tool/],
  ["a claim with no file", { ...written, file: null }, "edited", /was not written/],
  ["other content", { ...written, file: "hello" }, "edited", /holds "hello" in place of/],
  ["a call that failed", { ...written, file: null, entries: [call("failed", "No path")] }, "edited", /"No path"/],
  ["a sandbox that cannot be asked", { ...written, file: undefined }, "edited", /did not answer/],
])("a completed turn does not pass on %s", (_, seen, name, problem) => {
  const report = begin()(5, { ...seen, outcome: "completed", summary: "Done" });
  expect(report).toMatchObject({ state: "failed", reply: "Done" });
  expect(failureOf(report)).toMatchObject({ name, problem: expect.stringMatching(problem) });
  expect(report.steps.at(-1)?.state).toBe("skipped");
});

test.each(["failed", "cut_short", "interrupted"] as const)("a turn that is %s does not finish", (outcome) => {
  expect(failureOf(begin()(5, { ...written, outcome }))?.name).toBe("finished");
});

test.each([
  [401, "bad key"],
  [402, "no credit"],
  [404, "no such model"],
  [400, "prompt is too long"],
  [400, "does not support tools"],
  [400, "unknown field"],
  [302, "moved"],
])("the remedy for %i (%s) speaks of no project and no message", (status, body) => {
  const reason = describe("It", { kind: "status", status, body, quote: ` "${body}"`, retryAfter: undefined });
  const entries = [warning("Its window is small."), warning(`The turn failed: ${reason}`)];
  const report = begin()(5, { outcome: "failed", reason, entries });
  expect(failureOf(report)?.problem).toMatch(new RegExp(`${body}.*run the test again`, "i"));
  expect(failureOf(report)?.problem).not.toMatch(/project|message/);
  expect(report.warnings).toEqual(["Its window is small."]);
});

test("a brief outage is waited for, and a longer one is not", () => {
  const at = begin();
  expect(at(10, { retry: retryAt(12) }).state).toBe("running");
  expect(at(40, { retry: retryAt(44), usage: { output: 20 } }).state).toBe("running");
  at(44, { usage: { output: 20 } });
  expect(failureOf(at(48, { retry: retryAt(56), usage: { output: 20 } }))?.problem).toMatch(/429.*a test does not/);
  expect(begin()(1, { retry: retryAt(61) }).state).toBe("failed");
});

test.each<[Seen, RegExp]>([
  [{ usage: { total: MAX_TOKENS } }, /stopped at its limit/],
  [{ usage: { cost: 1.2 } }, /stopped at its limit/],
  [{ needs: { kind: "question", text: "Which file?" } }, /asked a question.*Which file/],
  [{ needs: { kind: "failure", text: "The image is missing." } }, /The image is missing/],
])("a test waits for no person, and spends within its limits: %o", (seen, problem) => {
  expect(failureOf(begin()(5, seen))?.problem).toMatch(problem);
});

test("when time runs out, it says what was awaited", () => {
  const queued = { ...sandbox, state: "queued", reason: "Waiting for room." } as const;
  expect(begin()(299, { sandbox: queued }).state).toBe("running");
  expect(failureOf(begin()(300, { sandbox: queued }))?.problem).toMatch(/300 seconds ran out.*Waiting for room/);
});

test("a test does not hold up a server that is stopping", () => {
  expect(failureOf(begin()(5, {}, true))?.problem).toMatch(/server is stopping/);
});
