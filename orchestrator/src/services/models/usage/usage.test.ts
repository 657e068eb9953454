import { randomBytes } from "node:crypto";
import type { ServerResponse } from "node:http";
import { type Actor, defaultProjectSettings, OPINIONS_TURN, type ProjectSettings } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { runJobs } from "../../../base/jobs/testing/run.ts";
import { withTask } from "../../../work/aggregate/lock.ts";
import { addActor } from "../../../work/people/testing/actor.ts";
import { projects } from "../../../work/projects/tables.ts";
import { findSandbox } from "../../../work/sandboxes/queries.ts";
import { tasks } from "../../../work/tasks/tables.ts";
import { createRig } from "../../../work/tasks/testing/rig.ts";
import { openEntries } from "../../../work/threads/entries.ts";
import { pageOf } from "../../../work/threads/pages.ts";
import { createReporter } from "../../../work/threads/reporter.ts";
import { lastTurn } from "../../../work/turns/queries.ts";
import { beginTurn, endTurn, markConcluded, startTurn } from "../../../work/turns/store.ts";
import { createWitness } from "../../../work/turns/witness.ts";
import { sendJson } from "../../web/testing/loopback.ts";
import { createWorld, noProxy, serve, serveGateway } from "../../web/testing/world.ts";
import { createModelGateway } from "../gateway/gateway.ts";
import { createPrices } from "../pricing/prices.ts";
import { createProviders } from "../providers/providers.ts";
import { providers as providerRows } from "../providers/tables.ts";
import { createBudgets } from "./budgets.ts";
import { personUsage, usageByPerson } from "./monthly.ts";
import { projectUsage, taskUsage } from "./reports.ts";
import { type Sample, samples, sse } from "./testing/replies.ts";

const { db, vault, log } = await createWorld();
const rig = createRig(db);
const common = { ...rig, vault, log, settings: { proxy: noProxy }, reporter: createReporter(rig.transact) };
const providers = createProviders(common);
const budgets = createBudgets(common);
const prices = createPrices(db, rig.bus, providers);
afterAll((await runJobs(rig, budgets.release)).close);

/** 1,120 tokens. */
const anthropic = samples[0] as Sample;

async function taskWith(
  answer: (response: ServerResponse) => unknown,
  settings: Partial<ProjectSettings> = {},
  by?: Actor,
) {
  const upstream = await serve((request, response) => request.resume().on("end", () => answer(response)));
  const provider = randomBytes(6).toString("hex");
  await db
    .insert(providerRows)
    .values({ name: provider, kind: "openai-compatible", baseUrl: upstream.url, models: [], defaultModel: "m" });
  const projectId = await rig.addProject({ provider, ...settings });
  const { id } = await rig.workflow.create(
    projectId,
    { prompt: "Fix the totals", skipPlan: true, start: true, waitsFor: [] },
    { by },
  );
  await db
    .update(tasks)
    .set({ model: { provider, name: "m", scripted: false } })
    .where(eq(tasks.id, id));
  const gateway = createModelGateway({ ...common, providers, budgets, witness: createWitness(rig.transact) });
  const { url } = await serveGateway(gateway, { taskId: id, projectId, epoch: 1 });
  const over = new AbortController();
  onTestFinished(() => over.abort());
  return {
    id,
    projectId,
    provider,
    seen: upstream.seen,
    ask: (path = anthropic.path, body: object = { stream: true }, signal = over.signal) =>
      fetch(url + path, { method: "POST", body: JSON.stringify({ system: "word ".repeat(80), ...body }), signal }),
    usage: async () => (await taskUsage(db, id)).usage,
    needs: async () => (await rig.views.show(id)).needs,
    thread: async () => (await pageOf(db, id, { limit: 100 })).entries.map(({ text }) => text),
    openTurn: () =>
      withTask(rig.transact, id, async (task) => {
        const start = { stage: "implementing", attempt: 1 } as const;
        await beginTurn(task, start, await lastTurn(task.tx, id), await openEntries(task.tx, id));
      }),
    closeTurn: () =>
      withTask(rig.transact, id, async (task) => {
        const turn = await lastTurn(task.tx, id);
        if (!turn) throw new Error("No turn has begun");
        await startTurn(task, turn);
        await endTurn(task, turn, { outcome: "completed", reason: null, changed: false });
        await markConcluded(task, turn);
      }),
  };
}

const whole = (response: ServerResponse) => response.end(sse(anthropic.events));

test.each(samples)("$format: the counts are what the provider reported, streamed or not", async (sample) => {
  const replies = [JSON.stringify(sample.whole), sse(sample.events)];
  const task = await taskWith((response) => response.end(replies.shift()));
  const total = Object.values(sample.tokens).reduce((sum, count) => sum + count);

  await (await task.ask(sample.path, {})).text();
  expect(await task.usage()).toEqual({
    ...sample.tokens,
    estimated: 0,
    total,
    requests: 1,
    cost: null,
    unpriced: total,
  });
  await task.openTurn();
  await (await task.ask(sample.streamPath ?? sample.path)).text();
  expect(await taskUsage(db, task.id)).toMatchObject({
    usage: { total: 2 * total, requests: 2 },
    turns: [
      { number: 0, usage: sample.tokens },
      { number: 1, message: "Fix the totals", usage: { ...sample.tokens, estimated: 0 } },
    ],
  });
});

test.each(samples)("$format: a cut stream keeps what was reported, and the rest is an estimate", async (sample) => {
  const task = await taskWith((response) => response.write(sse(sample.events.slice(0, 2)), () => response.end()));
  await expect((await task.ask(sample.streamPath ?? sample.path)).text()).rejects.toThrow();
  // The prompt has 400 characters, and 20 were said. Only two of the formats report the prompt at the start.
  const early = sample.format === "anthropic" || sample.format === "gemini";
  const counts = early ? { input: 100, cacheRead: 900, estimated: 5 } : { input: 0, cacheRead: 0, estimated: 101 + 5 };
  expect(await task.usage()).toMatchObject({ ...counts, requests: 1 });
});

test("a reply that the agent walks away from counts; a refusal and a measurement do not", async () => {
  const answers = [
    (response: ServerResponse) => sendJson(response, 403, {}),
    (response: ServerResponse) => sendJson(response, 200, { input_tokens: 9 }),
    (response: ServerResponse) => response.write(sse(anthropic.events.slice(0, 2))),
  ];
  const task = await taskWith((response) => answers.shift()?.(response));
  await (await task.ask()).text();
  await (await task.ask("/v1/messages/count_tokens")).text();
  expect(await task.usage()).toMatchObject({ total: 0, requests: 0 });
  const reader = (await task.ask()).body?.getReader();
  await reader?.read();
  await reader?.cancel();
  await expect.poll(task.usage, { timeout: 20_000 }).toMatchObject({ cacheRead: 900, estimated: 5, requests: 1 });
});

test("a price gives a cost to what was used, and a project keeps what a deleted task spent", async () => {
  const task = await taskWith(whole);
  await (await task.ask()).text();
  const price = { provider: task.provider, model: "m", input: 3, output: 15, cacheRead: 0.3, cacheWrite: null };
  await prices.set(price);
  const usage = { total: 1120, cost: (100 * 3 + 900 * 0.3 + 50 * 3 + 70 * 15) / 1e6, unpriced: 0 };
  expect(await projectUsage(db, task.projectId)).toMatchObject({ usage, models: [{ usage }], tasks: [{ usage }] });
  await rig.workflow.remove(task.id);
  expect(await projectUsage(db, task.projectId)).toMatchObject({ usage, tasks: [] });
  await prices.remove(price);
  expect((await projectUsage(db, task.projectId)).usage.cost).toBeNull();
  await expect(prices.set({ ...price, provider: "typo" })).rejects.toThrow(/"typo"/);
});

test("a budget is passed only by requests in flight, then pauses the task until it is raised", async () => {
  const open: ServerResponse[] = [];
  // The provider never closes its streams, so the count must be stored by the time that the agent sees their end.
  const task = await taskWith(
    (response) => {
      if (open.push(response) === 3) for (const each of open) each.write(sse(anthropic.events));
      else if (open.length > 3) whole(response);
    },
    { budgetTokens: 1000 },
  );
  await task.openTurn();
  const inFlight = await Promise.all([task.ask(), task.ask(), task.ask()]);
  for (const { body } of inFlight) {
    for await (const chunk of body?.values({ preventCancel: true }) ?? []) {
      if (Buffer.from(chunk).includes("message_stop")) break;
    }
  }
  expect((await task.usage()).total).toBe(3 * 1120);

  for (let more = 0; more < 3; more++) task.ask().catch(() => {});
  const text = "The task has used 3,360 tokens, and its budget is 1,000.";
  await expect.poll(task.needs, { timeout: 20_000 }).toEqual({ kind: "budget", text });
  expect([task.seen.length, (await lastTurn(db, task.id))?.interruptWanted]).toEqual([3, true]);

  await budgets.set(task.id, { tokens: 3360 });
  expect((await task.needs())?.text).toContain("its budget is 3,360");
  await rig.workflow.sleep(task.id);
  await budgets.set(task.id, { tokens: 100_000 });
  expect([await task.needs(), (await findSandbox(db, task.id)).wanted]).toEqual([null, "running"]);
  expect((await task.thread()).slice(1)).toEqual([expect.stringContaining(text), expect.stringContaining("Carry on")]);
  expect((await task.ask()).status).toBe(200);
});

test("a budget in dollars says when it cannot hold, and the project can lift it", async () => {
  const task = await taskWith(whole, { budgetCost: 1 });
  for (let asked = 0; asked < 3; asked++) await (await task.ask()).text();
  expect((await task.thread()).filter((text) => text.includes("no price"))).toHaveLength(1);

  await prices.set({
    provider: task.provider,
    model: "m",
    input: 1000,
    output: 1000,
    cacheRead: null,
    cacheWrite: null,
  });
  // With no turn there is nothing to pause, so a command that calls the gateway is just refused.
  expect([(await task.ask()).status, await task.needs()]).toEqual([400, null]);
  await task.openTurn();
  task.ask().catch(() => {});
  const text = "The task has cost $3.36, and its budget is $1.00.";
  await expect.poll(task.needs, { timeout: 20_000 }).toEqual({ kind: "budget", text });

  await db.update(projects).set({ settings: {} }).where(eq(projects.id, task.projectId));
  rig.bus.publish({ type: "changed", topic: "projects", id: task.projectId });
  await expect.poll(task.needs, { timeout: 20_000 }).toBeNull();
  expect(task.seen).toHaveLength(3);
});

test("a turn is charged to whoever's message began it, and that outlasts its task and its project", async () => {
  const [ana, ben] = [await addActor(rig.transact, { name: "Ana" }), await addActor(rig.transact, { name: "Ben" })];
  const task = await taskWith(whole, {}, ana);
  async function spend(): Promise<void> {
    await task.openTurn();
    await (await task.ask()).text();
    await task.closeTurn();
  }
  await spend();
  await rig.workflow.say(task.id, { text: "More", mode: "queue" }, ben);
  await spend();
  await common.reporter.tellAgent(task.id, "A check failed.");
  await spend();
  const { turns } = await taskUsage(db, task.id);
  expect(turns.map(({ people }) => people)).toEqual([[ana.person], [ben.person], [ben.person]]);

  await rig.workflow.remove(task.id);
  const spent = [
    { person: ben.person, usage: { total: 2240 } },
    { person: ana.person, usage: { total: 1120 } },
  ];
  expect((await projectUsage(db, task.projectId)).people).toMatchObject(spent);
  await db.delete(projects).where(eq(projects.id, task.projectId));
  expect((await usageByPerson(db)).slice(0, 2)).toMatchObject(spent);
  expect((await personUsage(db, ben.person.id, "2001-01")).usage.total).toBe(0);
});

test("a monthly budget pauses each task that its person pays for, until it is raised, another pays or the month ends", async () => {
  const [cat, dan] = [await addActor(rig.transact, { name: "Cat" }), await addActor(rig.transact, { name: "Dan" })];
  await budgets.setMonthly("cat", { tokens: 1000 }, dan);
  const [first, second] = [await taskWith(whole, {}, cat), await taskWith(whole, {}, cat)];
  const need = {
    kind: "budget",
    text: expect.stringMatching(/^Cat has reached their monthly budget\. The task goes on/),
  };
  async function pause(task: typeof first): Promise<void> {
    task.ask().catch(() => {});
    await expect.poll(task.needs, { timeout: 20_000 }).toEqual(need);
    await task.closeTurn();
  }
  const goesOn = (task: typeof first) => expect.poll(task.needs, { timeout: 20_000 }).toBe(null);
  await Promise.all([first.openTurn(), second.openTurn()]);
  await (await first.ask()).text();

  const opinion = { taskId: first.id, turn: OPINIONS_TURN, personId: cat.person.id };
  expect(await budgets.admit(opinion, defaultProjectSettings)).toMatchObject({ ending: false });
  expect(await first.needs()).toBe(null);
  await Promise.all([pause(first), pause(second)]);
  expect([first.seen.length, second.seen.length, (await taskUsage(db, first.id)).pausedForMonth]).toEqual([1, 0, true]);

  await rig.workflow.say(second.id, { text: "I will pay", mode: "redirect" }, dan);
  await goesOn(second);
  await second.openTurn();
  await (await second.ask()).text();
  expect((await personUsage(db, dan.person.id)).usage.total).toBe(1120);
  await budgets.set(first.id, { tokens: 1e9 }, cat);
  expect(await first.needs()).toEqual(need);

  await budgets.setMonthly(cat.person.id, { tokens: 2000 }, dan);
  await goesOn(first);
  await first.openTurn();
  await (await first.ask()).text();
  await pause(first);

  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 32 * 86_400_000 });
  onTestFinished(() => void vi.useRealTimers());
  await budgets.release.run("");
  expect(await first.needs()).toBe(null);
});

test.each([false, true])("with hosted tools set to %s, the gateway does as the project says", async (hostedTools) => {
  const task = await taskWith((response) => sendJson(response, 200, {}), { hostedTools });
  for (const { path, format } of samples) {
    const tools = [format === "gemini" ? { googleSearch: {} } : { type: "web_search" }];
    expect((await task.ask(path, { tools })).status).toBe(hostedTools ? 200 : 400);
  }
  expect(task.seen).toHaveLength(hostedTools ? 4 : 0);
  const said = (await task.thread()).filter((text) => /"web_search".*Settings → Agent/.test(text));
  expect(said).toHaveLength(hostedTools ? 0 : 1);
});
