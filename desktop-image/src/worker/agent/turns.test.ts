import type { StopReason } from "@agentclientprotocol/sdk";
import { UNKNOWN_LIMITS } from "@deskhand/protocol";
import type { AssignedAgent, DeskEvent } from "@deskhand/protocol/link";
import { expect, test } from "vitest";
import { type Deferred, deferred } from "../../shared/waiting.ts";
import type { Image } from "./images.ts";
import { createTurns, type TurnDependencies } from "./turns.ts";

const AGENT: AssignedAgent = { name: "opencode", model: "coder", format: "openai-chat", limits: UNKNOWN_LIMITS };

function start(overrides: Partial<TurnDependencies> = {}) {
  const events: (DeskEvent | "settled")[] = [];
  const prompts: ({ text: string; images?: Image[] } & Deferred<StopReason>)[] = [];
  const link = { cuts: 0, back: deferred() };
  const conversation = {
    isNew: () => prompts.length === 0,
    unsaidRules: () => "",
    isConnected: () => true,
    prompt(text: string, _: unknown, images?: Image[]) {
      const answer = deferred<StopReason>();
      prompts.push({ text, images, ...answer });
      return answer.promise;
    },
    cancel: () => prompts.at(-1)?.resolve("cancelled"),
  };
  const turns = createTurns({
    emit: (event) => events.push(event),
    link: {
      up: () => link.back.promise,
      watch() {
        const before = link.cuts;
        return () => link.cuts > before;
      },
    },
    conversation: async () => conversation,
    notes: async () => ["Mind this."],
    fetchInputs: async () => [],
    onCall() {},
    withdrawQuestions() {},
    begin: async () => {},
    settle: async () => ({ changed: events.push("settled") > 0 }),
    isGone: async () => false,
    giveUp() {},
    ...overrides,
  });
  const send = (promptId: string, agent = AGENT) =>
    turns.prompt({ promptId, agent, rules: "", preamble: "Hello.", text: promptId });
  const received = async (count: number) => {
    await expect.poll(() => prompts.length).toBe(count);
    return prompts[count - 1] as (typeof prompts)[number];
  };
  const ended = async () => {
    await expect.poll(() => events.at(-1)).toMatchObject({ type: "turn_ended" });
    return events.at(-1);
  };
  return { ...turns, send, received, ended, events, prompts, link };
}

test("a prompt runs once, after its notes, and its turn ends only when the work is saved", async () => {
  const { send, received, ended, events, prompts } = start();
  for (const id of ["one", "one", "two"]) send(id);
  (await received(1)).resolve("end_turn");
  (await received(2)).resolve("end_turn");
  await ended();
  expect(prompts.map(({ text }) => text)).toEqual([
    "Hello.\n\n<note>Mind this.</note>\n\none",
    "<note>Mind this.</note>\n\ntwo",
  ]);
  expect(events.slice(0, 3)).toMatchObject([
    { type: "turn_started" },
    "settled",
    { promptId: "one", outcome: "completed" },
  ]);
});

test("a prompt cancelled before the agent is up ends without having started", async () => {
  const { send, cancel, ended, events } = start({ conversation: () => new Promise(() => {}) });
  send("one");
  cancel("one");
  await ended();
  expect(events).toMatchObject(["settled", { outcome: "interrupted" }]);
});

test("a failed model call fails the turn, with the provider's reason", async () => {
  const { send, received, ended } = start();
  send("one");
  (await received(1)).reject(new Error("Internal error: 401 invalid key"));
  expect(await ended()).toMatchObject({ outcome: "failed", reason: "401 invalid key" });
});

test.each(["max_tokens", "max_turn_requests"] as const)("a turn that stops at %s is cut short", async (reason) => {
  const { send, received, ended } = start();
  send("one");
  (await received(1)).resolve(reason);
  expect(await ended()).toMatchObject({ outcome: "cut_short" });
});

test("an image becomes a note for a model that takes none, and the thread is told", async () => {
  const picture = { mimeType: "image/png", data: "AAAA" };
  const { send, received, events } = start({ readImages: async () => [picture] });
  send("one", { ...AGENT, limits: { ...UNKNOWN_LIMITS, images: false } });
  send("two");
  const first = await received(1);
  expect(first).toMatchObject({ images: [], text: expect.stringContaining("cannot see the attached images") });
  first.resolve("end_turn");
  expect(await received(2)).toMatchObject({ images: [picture], text: "<note>Mind this.</note>\n\ntwo" });
  expect(events.filter((event) => event !== "settled" && event.type === "notice")).toMatchObject([
    { text: expect.stringContaining("coder takes no images") },
  ]);
});

test("a turn broken by a cut link is continued when the link is back, three times at most", async () => {
  const { send, received, ended, prompts, link } = start();
  send("one");
  link.back.resolve();
  for (let count = 1; count <= 4; count++) {
    const prompt = await received(count);
    link.cuts += 1;
    prompt.reject(new Error("socket closed"));
  }
  expect(await ended()).toMatchObject({ outcome: "failed", reason: "socket closed" });
  expect(prompts[3]?.text).toContain("Go on");
});
