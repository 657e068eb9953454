import type { SessionUpdate } from "@agentclientprotocol/sdk";
import { DeskEvent, MAX_LINE_BYTES } from "@deskhand/protocol/link";
import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createTranscript } from "./transcript.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function start() {
  const events: DeskEvent[] = [];
  const canceller = new AbortController();
  const transcript = createTranscript({
    emit: (event) => events.push(event),
    onCall() {},
    cancelled: canceller.signal,
  });
  return { ...transcript, events, canceller };
}

const words = (text: string): SessionUpdate => ({
  sessionUpdate: "agent_message_chunk",
  content: { type: "text", text },
});
const command = (rawInput: object): SessionUpdate => ({
  sessionUpdate: "tool_call",
  toolCallId: "1",
  title: "bash",
  kind: "execute",
  status: "pending",
  rawInput,
});
const progress = (text: string, rest = {}): SessionUpdate => ({
  sessionUpdate: "tool_call_update",
  toolCallId: "1",
  status: "in_progress",
  content: [{ type: "content", content: { type: "text", text } }],
  ...rest,
});

test("text is gathered, and a tool call starts a new passage after it", () => {
  const { take, close, events } = start();
  for (const update of [words("Let me "), words("look."), command({ command: "ls" }), words("Done.")]) take(update);
  close();
  expect(events).toMatchObject([
    { delta: "Let me look." },
    { tool: { title: "ls", status: "running" } },
    { delta: "Done." },
    { tool: { status: "interrupted" } },
  ]);
  expect(new Set(events.map((event) => "key" in event && event.key)).size).toBe(3);
});

test("a character split between two chunks arrives whole", () => {
  const { take, close, events } = start();
  take(words("a\uD83D"));
  vi.runAllTimers();
  take(words("\uDE00"));
  close();
  expect(events).toMatchObject([{ delta: "a" }, { delta: "😀" }]);
});

test("a command appears once its words are known, and its output is throttled", () => {
  const { take, events } = start();
  take(command({ cwd: "/" }));
  expect(events).toEqual([]);
  for (let line = 1; line <= 500; line++) take(progress(`line ${line}`, { rawInput: { command: "make" } }));
  vi.runAllTimers();
  expect(events).toMatchObject([{ tool: { title: "make" } }, { output: "line 500" }]);
});

test.each([
  [0, false, "completed"],
  [2, false, "failed"],
  [null, false, "failed"],
  [null, true, "interrupted"],
])("a command with status %s (cancelled: %s) is %s", (exit, cancelled, status) => {
  const { take, events, canceller } = start();
  take(command({ command: "make" }));
  if (cancelled) canceller.abort();
  take(progress("", { status: "completed", rawOutput: { metadata: { exit } } }));
  expect(events.at(-1)).toMatchObject({ tool: { status } });
});

test("whatever an agent sends, each event fits the journal and can be stored", () => {
  const text = fc
    .tuple(
      fc.string({ unit: fc.constantFrom("a", "\n", "\0", "\x1b[31m", "😀", "\uD83D", "\x01"), minLength: 1 }),
      fc.constantFrom(1, 20_000),
    )
    .map(([part, times]) => part.repeat(times));
  const property = fc.property(text, (any) => {
    const { take, close, events } = start();
    const diff = { type: "diff", path: any, oldText: any, newText: any };
    take(words(`a${any}`));
    take(command({ command: any }));
    take(
      progress(any, {
        status: "completed",
        content: [{ type: "content", content: { type: "text", text: any } }, ...Array(6).fill(diff)],
      }),
    );
    close();
    expect(events.length).toBeGreaterThanOrEqual(3);
    for (const event of events) {
      expect(DeskEvent.safeParse(event).error).toBeUndefined();
      const json = JSON.stringify(event);
      expect(Buffer.byteLength(json)).toBeLessThan(MAX_LINE_BYTES);
      expect(/\\u(0000|d[89a-f])/.test(json)).toBe(false);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
}, 60_000);
