import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as acp from "@agentclientprotocol/sdk";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "./connection.ts";
import { openConversation } from "./conversation.ts";
import { createQuestions } from "./questions.ts";

type Move = "speak" | "lose" | "speak and lose" | "cancelled";
type Overrides = Partial<Pick<Parameters<typeof openConversation>[0], "descriptor" | "rules">>;

const LOST = "It got lost";

/** An agent that meets each prompt with its next move. Conversations that are opened share one volume. */
function volume() {
  const stateFolder = mkdtempSync(join(tmpdir(), "deskhand-conversation-"));
  onTestFinished(() => rmSync(stateFolder, { recursive: true }));

  return async (moves: Move[], overrides: Overrides = {}) => {
    const [toAgent, fromAgent] = [new TransformStream<Uint8Array>(), new TransformStream<Uint8Array>()];
    acp
      .agent({ name: "pilot" })
      .onRequest("initialize", () => ({
        protocolVersion: acp.PROTOCOL_VERSION,
        agentCapabilities: { loadSession: true },
      }))
      .onRequest("session/new", () => ({ sessionId: "one" }))
      .onRequest("session/load", () => ({}))
      .onRequest("session/prompt", async ({ client }) => {
        const move = moves.shift();
        const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text: "Hello" } } as const;
        if (move?.startsWith("speak")) await client.notify("session/update", { sessionId: "one", update });
        if (move?.endsWith("lose")) throw acp.RequestError.internalError({}, LOST);
        return { stopReason: move === "cancelled" ? "cancelled" : "end_turn" };
      })
      .connect(acp.ndJsonStream(fromAgent.writable, toAgent.readable));
    const conversation = await openConversation({
      descriptor: { name: "pilot", lostRequest: LOST },
      rules: "Be brief.",
      launch: {},
      asks: false,
      connection: await connect({ input: toAgent.writable, output: fromAgent.readable }, {}),
      directory: stateFolder,
      stateFolder,
      toolsUrl: "http://127.0.0.1:1",
      questions: createQuestions(
        () => {},
        async () => {},
      ),
      emit() {},
      ...overrides,
    });
    return { ...conversation, ask: () => conversation.prompt("Go", () => {}) };
  };
}

test("a prompt that the agent lost, or that met an earlier turn's cancel, is sent again", async () => {
  const moves: Move[] = ["lose", "lose", "speak", "cancelled", "speak"];
  const { ask } = await volume()(moves);
  expect([await ask(), await ask()]).toEqual(["end_turn", "end_turn"]);
  expect(moves).toEqual([]);
});

test("a prompt is not sent again once the agent has begun, once it is cancelled, or for ever", async () => {
  const moves: Move[] = ["speak and lose", "lose", "lose", "lose", "lose", "lose", "speak"];
  const { ask, cancel } = await volume()(moves);
  await expect(ask()).rejects.toThrow(LOST);
  const cancelled = ask();
  cancel();
  await expect(cancelled).rejects.toThrow(LOST);
  expect(moves).toHaveLength(5);
  await expect(ask()).rejects.toThrow(LOST);
  expect(moves).toEqual(["speak"]);
});

test("a prompt carries the rules once: if the agent has no other way to get them, or if they have changed", async () => {
  const open = volume();
  expect((await open([])).unsaidRules()).toBe("");
  const first = await open(["speak"], { descriptor: { name: "pilot", needsRulesInPrompt: true } });
  expect(first.unsaidRules()).toBe("Be brief.");
  await first.ask();
  expect([first.unsaidRules(), (await open([])).unsaidRules()]).toEqual(["", ""]);

  const changed = await open(["speak"], { rules: "Be kind." });
  expect(changed.isNew()).toBe(false);
  expect(changed.unsaidRules()).toMatch(/^These rules replace.*Be kind\.$/s);
  await changed.ask();
  expect((await open([], { rules: "Be kind." })).unsaidRules()).toBe("");
});

test("an agent does not take up its old conversation after another has had a turn", async () => {
  const open = volume();
  await (await open(["speak"])).ask();
  const other = await open(["lose"], { descriptor: { name: "other" } });
  expect(other.isNew()).toBe(true);
  await expect(other.ask()).rejects.toThrow(LOST);
  expect((await open([])).isNew()).toBe(true);
});
