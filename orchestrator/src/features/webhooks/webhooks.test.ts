import { readFileSync } from "node:fs";
import { type NewWebhook, WebhookEvent, webhookApi } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import { Webhook } from "standardwebhooks";
import { expect, test, vi } from "vitest";
import { DESKHAND } from "../../base/events/facts.ts";
import { writeFacts } from "../../base/events/outbox.ts";
import { events } from "../../base/events/tables.ts";
import { setRole, takeRole } from "../../work/people/store.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { createWorld } from "../outgoing/testing/world.ts";
import { trimLogs } from "./queue.ts";
import { deliveries } from "./tables.ts";

const until = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 25_000 });

async function setUp() {
  const world = await createWorld();
  const shop = await world.addProject();
  async function hook(path: string, more: Partial<NewWebhook> = {}, { call } = world.owner) {
    const body = { url: world.address(path), events: ["task.created" as const], ...more };
    const { id: webhook, secret } = await call(webhookApi.add, { body });
    const got = () =>
      world.received(path).map(({ body, headers }) => new Webhook(secret).verify(body, headers as never) as never);
    return {
      webhook,
      got,
      titles: () => got().map(({ data }: { data: { task?: { title: string } } }) => data.task?.title),
      log: () => call(webhookApi.log, { webhook }),
      show: async () => (await call(webhookApi.list, {})).find(({ id }) => id === webhook),
    };
  }
  const note = (title: string, projectId = shop) => world.add(projectId, { title, start: false });
  return { ...world, shop, hook, note };
}

test("a task's life arrives signed and in order, and nothing from before the webhook", async () => {
  const { shop, hook, inReview, workflow, owner } = await setUp();
  await inReview(shop, "Earlier");
  const { got, titles } = await hook("/all", { events: undefined });
  const { id, number } = await inReview(shop, "Fix the totals", owner.actor);
  await until(() => expect(got().at(-1)).toMatchObject({ type: "task.needs_person" }));
  await workflow.remove(id, owner.actor);
  await until(() => expect(got().at(-1)).toMatchObject({ type: "task.deleted" }));

  const task = { id, number, title: "Fix the totals", url: `http://deskhand.test/tasks/${id}` };
  expect(got().slice(0, 5)).toMatchObject([
    { type: "task.created", data: { project: { id: shop }, task, by: { id: owner.id } } },
    { type: "task.stage_changed", data: { from: "backlog", to: "implementing" } },
    { type: "turn.ended", data: { turn: 1, outcome: "completed", by: null } },
    { type: "task.stage_changed", data: { to: "code_review" } },
    { type: "task.needs_person", data: { need: { kind: "code_review" }, task: { url: `${task.url}/summary` } } },
  ]);
  expect(titles()).not.toContain("Earlier");
});

test("an event that commits after a later one still arrives", async () => {
  const { db, shop, hook, note } = await setUp();
  const slow = await note("Slow");
  const { titles } = await hook("/hook");
  await db.transaction(async (tx) => {
    await writeFacts(tx, DESKHAND, [{ type: "task.created", taskId: slow.id, projectId: shop }]);
    await note("Quick");
    await until(() => expect(titles()).toEqual(["Quick"]));
  });
  await note("Last");
  await until(() => expect(titles()).toEqual(["Quick", "Slow", "Last"]));
});

test("what happened while the jobs were stopped arrives, but nothing of a hidden task, even a deleted one", async () => {
  const { db, hook, note, workflow, start, stop } = await setUp();
  const { titles } = await hook("/hook", { events: ["task.created", "task.deleted"] });
  await stop();
  const [kept, deleted, gone] = [await note("Hidden"), await note("Hidden and deleted"), await note("Gone")];
  for (const { id } of [kept, deleted]) await db.update(tasks).set({ trial: true }).where(eq(tasks.id, id));
  for (const { id } of [deleted, gone]) await workflow.remove(id, DESKHAND);
  await start();
  await until(() => expect(titles()).toEqual(["Gone", "Gone"]));
});

test("more silent receivers than the queue has places delay no other", async () => {
  const { shop, hook, note, join, statuses, received } = await setUp();
  statuses["/silent"] = 0;
  for (const name of ["Ann", "Bob"]) {
    const person = await join(name, { [shop]: "viewer" });
    for (let count = 0; count < 20; count++) await hook("/silent", {}, person);
    await expect(hook("/silent", {}, person)).rejects.toThrow("at most 20");
  }
  const { titles } = await hook("/quick");
  await note("One");
  await until(() => expect(received("/silent")).toHaveLength(40));
  await note("Two");
  await until(() => expect(titles()).toEqual(["One", "Two"]));
  expect(received("/silent")).toHaveLength(40);
});

test("a delivery is tried for a day, can be sent again, and catches up when the receiver is back", async () => {
  const { db, hook, note, statuses, owner, received } = await setUp();
  const { webhook, log, show } = await hook("/hook");
  statuses["/hook"] = 503;
  await note("Old");
  await until(async () => expect(await log()).toMatchObject([{ state: "waiting", status: 503 }]));
  await db.update(deliveries).set({ firstTriedAt: new Date(Date.now() - 25 * 3_600_000), dueAt: new Date() });
  await note("New");
  await until(async () => expect(await log()).toMatchObject([{ status: 503 }, { state: "failed", dueAt: null }]));
  expect(await show()).toMatchObject({ paused: null, problem: "The receiver answered 503." });

  const [fresh, old] = (await log()).map(({ id }) => id);
  const inAnHour = { dueAt: new Date(Date.now() + 3_600_000) };
  await db.update(deliveries).set(inAnHour).where(eq(deliveries.state, "waiting"));
  statuses["/hook"] = 200;
  await owner.call(webhookApi.sendAgain, { webhook, delivery: old ?? "" });
  await until(async () => expect(await log()).toMatchObject([{ state: "delivered" }, { state: "delivered" }]));
  expect(new Set(received("/hook").map(({ headers }) => headers["webhook-id"]))).toEqual(new Set([old, fresh]));

  await trimLogs(db, { delivered: 1, others: 1, days: 30 });
  expect(await log()).toMatchObject([{ id: fresh }]);
  statuses["/hook"] = 410;
  await owner.call(webhookApi.test, { webhook });
  await until(async () => expect((await show())?.paused).toContain("410"));
});

test("a webhook carries what its person can see when it is sent, and losing the role pauses it", async () => {
  const { db, shop, addProject, hook, note, join, transact, statuses, owner, as } = await setUp();
  const [blog, secret] = [await addProject(), await addProject()];
  const ann = await join("Ann", { [shop]: "viewer", [blog]: "viewer" });
  await expect(hook("/x", { project: secret }, ann)).rejects.toMatchObject({ code: "project_not_found" });
  const [all, one] = [await hook("/all", {}, ann), await hook("/one", { project: shop }, ann)];
  await expect(owner.call(webhookApi.log, { webhook: all.webhook })).rejects.toMatchObject({ status: 404 });
  const narrowed = as({ ...ann.subject, only: { permissions: ["read", "work"], projectId: blog } });
  expect(await narrowed.call(webhookApi.list, {})).toEqual([]);
  expect(await (await hook("/blog", {}, narrowed)).show()).toMatchObject({ projectId: blog });

  statuses["/all"] = 500;
  await note("Secret", secret);
  await note("Refused once");
  await until(async () => expect(await all.log()).toMatchObject([{ status: 500 }]));
  await transact((unit) => takeRole(unit, shop, ann.id));
  const tried = all.titles().length;
  expect(await all.log()).toEqual([]);
  await until(async () => expect((await one.show())?.paused).toContain("lost your role"));
  await expect(ann.call(webhookApi.resume, { webhook: one.webhook })).rejects.toMatchObject({ status: 403 });
  statuses["/all"] = 200;
  await db.update(deliveries).set({ dueAt: new Date() }).where(eq(deliveries.state, "waiting"));
  await note("Unseen");
  await note("Post", blog);
  await until(() => expect(all.titles().slice(tried)).toEqual(["Post"]));
  expect(all.titles()).not.toContain("Secret");

  await transact((unit) => setRole(unit, shop, ann.id, "viewer"));
  await ann.call(webhookApi.resume, { webhook: one.webhook });
  await note("Back");
  await until(() => expect(one.titles()).toEqual(["Refused once", "Back"]));
});

test("with no subscriber, no change wakes a job, and the outbox is cleared", async () => {
  const { db, bus, shop, inReview, jobsOf, start, stop } = await setUp();
  const woken: string[] = [];
  bus.subscribe((change) => woken.push(...jobsOf().flatMap((job) => (job.wakesOn?.(change) ? job.name : []))));
  await inReview(shop, "Unheard");
  expect(woken).toEqual([]);
  await stop();
  await start();
  await until(async () => expect(await db.$count(events, eq(events.unsent, true))).toBe(0));
});

test("the manual has every type of event", () => {
  const manual = readFileSync(new URL("../../../../docs/webhooks.md", import.meta.url), "utf8");
  for (const type of WebhookEvent.options) expect(manual).toContain(`| \`${type}\` |`);
});
