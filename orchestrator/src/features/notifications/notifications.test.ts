import { assignmentApi, notificationApi } from "@deskhand/protocol";
import { expect, test, vi } from "vitest";
import { withTask } from "../../work/aggregate/lock.ts";
import { takeRole } from "../../work/people/store.ts";
import { tellPerson } from "../../work/people/tell.ts";
import { createWorld } from "../outgoing/testing/world.ts";
import { decide } from "./decide.ts";
import { channels, type News, notices } from "./tables.ts";

const until = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 25_000 });

async function setUp() {
  const world = await createWorld();
  const { db, address, received } = world;
  const shop = await world.addProject();
  async function chat(path: string, { call } = world.owner, choice = {}) {
    const { id } = await call(notificationApi.add, { body: { kind: "chat", address: address(path), ...choice } });
    const messages = () => received(path).map(({ body }): string => JSON.parse(body).text);
    return Object.assign(messages, { id });
  }
  const waiting = (count: number) => until(async () => expect(await db.$count(notices)).toBe(count));
  /** Notices wait an hour here. This lets that pass, once there are so many, and restarts the jobs. */
  async function release(count: number): Promise<void> {
    await waiting(count);
    await world.stop();
    await db.update(notices).set({ since: new Date(0) });
    await db.update(channels).set({ retryAt: null });
    await world.start();
  }
  return { ...world, shop, chat, waiting, release };
}

test("a burst is one message, without the backlog or what was answered meanwhile, and is sent once", async () => {
  const { shop, chat, inReview, workflow, release, waiting, owner, atRest } = await setUp();
  const earlier = await inReview(shop, "Earlier");
  const messages = await chat("/chat");
  const [one, answered] = [await inReview(shop, "One"), await inReview(shop, "Answered")];
  await inReview(shop, "Two");
  await waiting(3);
  await workflow.cancel(answered.id, owner.actor);
  await atRest(answered.id, "stopped");
  await release(3);
  await waiting(0);
  expect(messages()).toHaveLength(1);
  expect(messages()[0]).toContain(`<http://deskhand.test/tasks/${one.id}/summary|Changes to review>: One (`);
  expect(
    messages()[0]
      ?.match(/>: \w+/g)
      ?.sort(),
  ).toEqual([">: One", ">: Two"]);

  // The need goes while the sandbox moves, and is the same one when it is back.
  await atRest(one.id, "running");
  await inReview(shop, "Three");
  await waiting(1);
  for (const { id } of [one, earlier]) await atRest(id);
  await inReview(shop, "Four");
  await release(2);
  await until(() => expect(messages()).toHaveLength(2));
  expect(messages()[1]?.match(/>: \w+/g)).toEqual([">: Three", ">: Four"]);
});

test("a need is sent again after another turn, and waits while its sandbox falls asleep", async () => {
  const { db, shop, chat, inReview, workflow, playTurn, release, waiting, atRest, owner } = await setUp();
  const { id } = await inReview(shop, "Totals");
  const messages = await chat("/chat");
  await workflow.say(id, { text: "Round up", mode: "queue" }, owner.actor);
  await playTurn(id);
  await atRest(id);
  await waiting(1);
  await atRest(id, "running");
  await release(1);
  await until(async () => expect((await db.select().from(notices))[0]?.since.getTime()).toBeGreaterThan(0));
  expect(messages()).toEqual([]);
  await atRest(id);
  await release(1);
  await until(() => expect(messages()).toEqual([expect.stringContaining("Totals")]));
});

test("a sandbox that fails again in the same way is news again", async () => {
  const { pool, shop, chat, inReview, waiting, atRest } = await setUp();
  const { id } = await inReview(shop, "Totals");
  await chat("/chat");
  await atRest(id, "failed");
  await waiting(1);
  await pool.query("update sandboxes set attempt = attempt + 1");
  await atRest(id, "failed");
  await waiting(2);
});

test("a need goes to the person whose it is, while it is theirs and they can see it", async () => {
  const { shop, chat, inReview, join, release, waiting, transact } = await setUp();
  const [ann, bob] = [await join("Ann", { [shop]: "member" }), await join("Bob", { [shop]: "member" })];
  const [toAnn, toBob] = [await chat("/ann", ann), await chat("/bob", bob)];
  const others = [
    await chat("/viewer", await join("Vi", { [shop]: "viewer" })),
    await chat("/out", await join("O", {})),
  ];
  const { id: task } = await inReview(shop, "Handed over", ann.actor);
  await waiting(1);
  await ann.call(assignmentApi.askReview, { task, body: { person: "Bob" } });
  await release(2);
  await until(() => expect(toBob()).toEqual([expect.stringContaining("Handed over")]));
  await waiting(0);

  await inReview(shop, "Lost", ann.actor);
  const word = { projectId: shop, title: "An automation is paused", text: "It failed.", path: "/projects/x" };
  for (const { id: userId } of [ann, bob]) await transact(async (unit) => tellPerson(unit, { ...word, userId }));
  await waiting(3);
  await transact((unit) => takeRole(unit, shop, ann.id));
  await release(4);
  await until(() => expect(toBob()[1]).toContain("<http://deskhand.test/projects/x|Notice>: An automation is paused"));
  expect(toBob()[1]).toContain("Lost");
  await waiting(0);
  expect([toAnn, ...others].flatMap((messages) => messages())).toEqual([]);
});

test("a merge is news for those who chose what has finished, unless they made it", async () => {
  const { shop, chat, inReview, join, release, transact, owner } = await setUp();
  const ann = await join("Ann", { [shop]: "member" });
  const [theirs, own] = [await inReview(shop, "By another", ann.actor), await inReview(shop, "By Ann", ann.actor)];
  await chat("/needs", ann, { finished: false });
  const finished = await chat("/finished", ann, { needs: false });
  const merged = { type: "task.stage_changed", from: "code_review", to: "done" } as const;
  await withTask(transact, own.id, async (task) => task.announce(merged), ann.actor);
  await withTask(transact, theirs.id, async (task) => task.announce(merged), owner.actor);
  await release(1);
  await until(() => expect(finished()).toEqual([expect.stringMatching(/^<[^>]+\|Merged>: By another/)]));
});

test("a message that is refused is tried again, and the cause is shown meanwhile", async () => {
  const { db, shop, chat, inReview, release, statuses, owner, address } = await setUp();
  const messages = await chat("/secret-path");
  await expect(chat("/secret-path")).rejects.toThrow("already");
  statuses["/secret-path"] = 500;
  await expect(owner.call(notificationApi.test, { channel: messages.id })).rejects.toThrow("answered 500");
  const shown = await owner.call(notificationApi.show, {});
  expect(shown.channels).toMatchObject([{ name: new URL(address("")).host, problem: "The receiver answered 500." }]);
  expect(JSON.stringify(shown)).not.toContain("secret-path");

  await inReview(shop, "Totals");
  await release(1);
  await until(async () => expect(await db.select().from(channels)).toMatchObject([{ failures: 2 }]));
  statuses["/secret-path"] = 200;
  await release(1);
  await until(async () => expect((await owner.call(notificationApi.show, {})).channels[0]?.problem).toBeNull());
  expect(messages().at(-1)).toContain("Totals");
});

test("a person's tests are limited, whichever of their channels they go to", async () => {
  const { chat, owner, join } = await setUp();
  const ann = await join("Ann", {});
  const [first, second, hers] = [await chat("/first"), await chat("/second"), await chat("/hers", ann)];
  for (let count = 0; count < 20; count++) await owner.call(notificationApi.test, { channel: first.id });
  await expect(owner.call(notificationApi.test, { channel: second.id })).rejects.toMatchObject({ status: 429 });
  await ann.call(notificationApi.test, { channel: hers.id });
  expect([first, second, hers].map((messages) => messages().length)).toEqual([20, 0, 1]);
});

test("a message that a restart cuts off is sent again", async () => {
  const { shop, chat, inReview, release, waiting, statuses } = await setUp();
  const messages = await chat("/silent");
  statuses["/silent"] = 0;
  await inReview(shop, "Totals");
  await release(1);
  await until(() => expect(messages()).toHaveLength(1));
  statuses["/silent"] = 200;
  await release(1);
  await until(() => expect(messages()[1]).toContain("Totals"));
  await waiting(0);
});

test("an automation's open pull request is news, and its run that found nothing is not", async () => {
  const { shop, inReview, views, owner } = await setUp();
  const view = await views.show((await inReview(shop, "Nightly")).id);
  const [taskId, automation] = [view.id, { id: "a", name: "nightly", trigger: "schedule", quiet: false }];
  const labelOf = (news: News, more: object) => {
    const item = decide(news, owner.subject, {
      task: { ...view, needs: null, ...more },
      turn: 1,
      mark: null,
      project: "",
    });
    return item instanceof Object ? item.label : item;
  };
  const pullRequests = [{ state: "open" }];
  expect(labelOf({ kind: "pull", taskId }, { automation, pullRequests })).toBe("Pull request opened");
  expect(labelOf({ kind: "pull", taskId }, { pullRequests })).toBeNull();
  expect(labelOf({ kind: "answer", taskId, turn: 1 }, { automation })).toBe("Finished");
  expect(labelOf({ kind: "answer", taskId, turn: 1 }, { automation: { ...automation, quiet: true } })).toBeNull();
});

test("a channel is refused with its cause", async () => {
  const { owner } = await setUp();
  const add = (body: object, { call } = owner) => call(notificationApi.add, { body } as never);
  const keys = { p256dh: "a".repeat(87), auth: "a".repeat(22) };
  await expect(add({ kind: "chat", address: "http://10.0.0.5/x" })).rejects.toThrow("DESKHAND_PRIVATE_HOSTS");
  await expect(add({ kind: "push", address: "http://10.0.0.5/x", keys })).rejects.toThrow("DESKHAND_PRIVATE_HOSTS");
  await expect(add({ kind: "mail", address: "a@b.test\r\nBcc: c@d.test" })).rejects.toThrow("one mail address");
  await expect(add({ kind: "mail", address: "a@b.test" })).rejects.toThrow("DESKHAND_SMTP_URL");
});
