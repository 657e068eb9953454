import { setMaxListeners } from "node:events";
import type { Check, PullRequest } from "@deskhand/protocol";
import { describe, expect, onTestFinished, test } from "vitest";
import { createClient } from "../../base/egress/client.ts";
import { readSettings } from "../../base/settings/settings.ts";
import { pullNeedOf } from "../../features/forges/view.ts";
import { createClient as createGithub } from "./clients/github.ts";
import { createClient as createGitlab } from "./clients/gitlab.ts";
import { createTransport } from "./clients/transport.ts";
import { type FakeCheck, startFake } from "./testing/fake.ts";
import { github } from "./testing/fake-github.ts";
import { gitlab } from "./testing/fake-gitlab.ts";

const SHOP = "team/shop";
const READY = "Approved, and ready to merge: shop#1.";

async function openPull(kind: "github" | "gitlab") {
  const fake = await startFake({ github, gitlab }[kind]);
  onTestFinished(async () => void (await fake.close()));
  const { contents, url } = fake;
  const { token } = contents;
  const { signal } = new AbortController();
  setMaxListeners(0, signal);
  const transport = createTransport({
    ...{ token, origin: url, host: fake.name, signal },
    send: createClient(readSettings({}).proxy),
    rest: { until: () => null, begin: async () => {} },
  });
  const client = { github: createGithub, gitlab: createGitlab }[kind]({ url, token }, transport);
  const pull = await client.createPull(SHOP, { branch: "totals", base: "main", title: "Totals", description: "" });

  /** What is shown, and what the task needs once the pull request is approved. */
  async function look(...jobs: (Partial<FakeCheck> & { name: string })[]) {
    contents.checks = jobs.map((job) => ({ commit: pull.head, state: "passed", log: `Log of ${job.name}`, ...job }));
    const checks = await client.checks(SHOP, pull);
    return { checks, states: checks.map(({ name, state }) => `${name}: ${state}`), need: needOf(checks) };
  }
  return { contents, client, look, exchanges: fake.exchanges };
}

function needOf(checks: Check[]): string | null {
  const pull: PullRequest = {
    ...{ repository: "shop", state: "open", number: 1, url: null, checks, review: "approved" },
    ...{ conflict: false, rounds: 0, held: null, problem: null, stuck: false },
  };
  return pullNeedOf({ stage: "code_review", pullRequests: [pull] })?.text ?? null;
}

describe.each([
  ["a classic token", null, []],
  ["a fine-grained token", /check-runs/, ["Checks of other apps: skipped"]],
])("GitHub, with %s", (_token, forbidden, hidden) => {
  async function open() {
    const opened = await openPull("github");
    opened.contents.forbidden = forbidden;
    return opened;
  }

  test("a job that ran out of time has failed, and its log is at hand", async () => {
    const { look } = await open();
    const { checks, states, need } = await look({ name: "unit", said: "cancelled" }, { name: "lint", said: "neutral" });
    expect([states, need]).toEqual([["unit: failed", "lint: skipped", ...hidden], null]);
    expect([checks[0]?.summary, await checks[0]?.log?.()]).toEqual([
      "It ran out of time, or was cancelled.",
      "Log of unit",
    ]);
  });

  test("of a matrix that one failure has cancelled, only that failure has a log", async () => {
    const { checks } = await (await open()).look({ name: "a", said: "cancelled" }, { name: "b", state: "failed" });
    expect([await checks[0]?.log?.(), await checks[1]?.log?.()]).toEqual([undefined, "Log of b"]);
  });

  test("a cancelled job gives way only to a later run of its own workflow", async () => {
    const { contents, look } = await open();
    const jobs = [
      { name: "unit", said: "cancelled" },
      { name: "unit", run: 2 },
    ];
    contents.runs = [{ id: 2, said: "success" }];
    expect(await look(...jobs)).toMatchObject({ states: ["unit: passed", ...hidden], need: READY });
    contents.runs = [{ id: 2, said: "success", workflow: 2 }];
    expect(await look(...jobs)).toMatchObject({ states: expect.arrayContaining(["unit: failed"]), need: null });
  });

  test("a push's run gives way to the pull request's if that cancelled it, and not if it ran out of time", async () => {
    const { contents, look } = await open();
    const jobs = [
      { name: "unit", said: "cancelled", run: 2 },
      { name: "unit", run: 3 },
    ];
    const runs = (minutes: number) => [
      { id: 2, said: "cancelled", event: "push", minutes },
      { id: 3, said: "success" },
    ];
    contents.runs = runs(1);
    expect(await look(...jobs)).toMatchObject({ states: ["unit: passed", ...hidden], need: READY });
    expect(await look({ name: "unit", run: 3 })).toMatchObject({ states: ["unit: passed", ...hidden], need: READY });
    contents.runs = runs(10);
    expect(await look(...jobs)).toMatchObject({ states: expect.arrayContaining(["unit: failed"]), need: null });
  });

  test.each([
    [null, "pending", null],
    ["startup_failure", "failed", null],
    ["action_required", "pending", expect.stringContaining("Workflow 1: It waits for an approval")],
  ])("a workflow with no jobs, whose conclusion is %s, is %s", async (said, state, need) => {
    const { contents, look } = await open();
    contents.runs = [{ id: 2, said }];
    expect(await look()).toMatchObject({ states: [`Workflow 1: ${state}`, ...hidden], need });
  });
});

test("checks that a GitHub token cannot read keep a pull request from being ready, until GitHub calls it clean", async () => {
  const { contents, look } = await openPull("github");
  contents.forbidden = /check-runs/;
  for (contents.mergeState of ["unstable", "blocked", "unknown"]) {
    expect((await look({ name: "unit" })).need).toMatch(/needs you on the forge.*other apps.*cannot read them/);
  }
  expect((await look({ name: "unit", state: "pending" })).need).toBeNull();
  contents.mergeState = "clean";
  expect((await look({ name: "unit" })).need).toBe(READY);
});

test("GitHub's single sign-on is named when it hides repositories, and when it refuses a request", async () => {
  const { contents, client } = await openPull("github");
  contents.repositories.push("olga/notes");
  expect((await client.repositories()).warning).toBeUndefined();
  contents.unauthorized = ["team", "labs"];
  expect(await client.repositories()).toMatchObject({
    repositories: [{ path: "olga/notes" }],
    warning: expect.stringMatching(/of 2 organizations are left out.*Configure SSO/),
  });
  await expect(client.pull(SHOP, 1)).rejects.toThrow(/single sign-on of team\. Use Configure SSO/);
});

test.each(["github", "gitlab"] as const)("checks past the bound are not taken to have passed, on %s", async (kind) => {
  const { look } = await openPull(kind);
  const { need } = await look(...Array.from({ length: 1001 }, (_, index) => ({ name: `shard ${index}` })));
  expect(need).toContain("more than Deskhand reads");
});

describe("GitLab", () => {
  test("a failure in a child's child counts although its triggers passed, and comes with its log", async () => {
    const { contents, look } = await openPull("gitlab");
    contents.runs = [2, 3].map((id) => ({ id, said: "success", downstream: "child" }));
    const below = [
      { name: "api", run: 2, triggers: 3 },
      { name: "unit", run: 3, state: "failed" as const },
    ];
    const { checks, states, need } = await look({ name: "apps", triggers: 2 }, ...below);
    expect([states, need]).toEqual([["apps: passed", "apps / api: passed", "apps / api / unit: failed"], null]);
    expect(await checks[2]?.log?.()).toBe("Log of unit");
    expect((await look({ name: "apps", triggers: 2, optional: true }, ...below)).need).toBe(READY);
  });

  test("a child that cannot be read is shown by its status, and another project's pipeline is not read", async () => {
    const { contents, look, exchanges } = await openPull("gitlab");
    contents.runs = [
      { id: 2, said: "failed", downstream: "child" },
      { id: 3, said: "failed", downstream: "foreign" },
    ];
    contents.forbidden = /pipelines\/2/;
    const { states } = await look({ name: "apps", triggers: 2 }, { name: "deploy", triggers: 3 });
    expect(states).toEqual(["apps: passed", "apps / pipeline: failed", "deploy: passed"]);
    expect(exchanges.filter(({ path }) => path.includes("pipelines/3"))).toEqual([]);
  });

  test("the child of a trigger that was run again is left out", async () => {
    const { contents, look } = await openPull("gitlab");
    contents.runs = [
      { id: 2, said: "failed", downstream: "child" },
      { id: 3, said: "success" },
      { id: 4, said: "success", downstream: "child" },
    ];
    const { states } = await look({ name: "apps", triggers: 2 }, { name: "apps", run: 3, triggers: 4 });
    expect(states).toEqual(["apps: passed", "apps / pipeline: passed"]);
  });

  test("a manual job that blocks its pipeline needs a person, once nothing else is under way", async () => {
    const { look } = await openPull("gitlab");
    const gated = [
      { name: "approve", said: "manual" },
      { name: "deploy", said: "created" },
    ];
    expect(await look({ name: "unit", state: "pending" }, ...gated)).toMatchObject({
      states: ["unit: pending", "approve: pending", "deploy: pending"],
      need: null,
    });
    expect(await look({ name: "unit" }, ...gated)).toMatchObject({
      states: ["unit: passed", "approve: pending", "deploy: skipped"],
      need: "shop#1 is approved, but needs you on the forge. approve: It waits for a person to start it.",
    });
    expect((await look({ name: "unit" }, { name: "preview", said: "manual", optional: true })).need).toBe(READY);
  });

  test("so does one in a child that its trigger waits for", async () => {
    const { contents, look } = await openPull("gitlab");
    contents.runs = [{ id: 2, said: "manual", downstream: "child" }];
    const { states, need } = await look(
      { name: "apps", state: "pending", triggers: 2 },
      { name: "approve", said: "manual", run: 2 },
      { name: "deploy", said: "created" },
    );
    expect(states).toEqual(["apps / approve: pending", "deploy: skipped"]);
    expect(need).toContain("apps / approve: It waits for a person");
  });

  test("a cancelled job has failed", async () => {
    const { look } = await openPull("gitlab");
    expect(await look({ name: "unit", said: "canceled" })).toMatchObject({ states: ["unit: failed"], need: null });
  });
});
