import type { SessionUpdate } from "@agentclientprotocol/sdk";
import { expect, test } from "vitest";
import { screenReplies } from "./replies.ts";

const piece = (text: string): SessionUpdate => ({
  sessionUpdate: "agent_message_chunk",
  content: { type: "text", text },
});

test("text that looks like an error is a failure only when the agent says nothing after it", () => {
  const shown: SessionUpdate[] = [];
  const replies = screenReplies({ looksLikeFailure: ({ text }) => text.startsWith("Error") }, (one) => shown.push(one));
  const reply = [piece("Error messages"), piece(" are now clearer.")];
  for (const update of reply) replies.take(update);
  expect(replies.failure()).toBeUndefined();
  replies.take(piece("Error 500\n\n"));
  expect(replies.failure()).toBe("Error 500");
  expect(shown).toEqual(reply);
});
