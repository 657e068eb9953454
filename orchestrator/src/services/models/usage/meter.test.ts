import { ModelFormat } from "@deskhand/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createMeter } from "./meter.ts";
import { samples, sse } from "./testing/replies.ts";

const NO_GUESS = { estimatedInput: 0, estimatedOutput: 0 };

test.each(samples)("$format counts the same however its reply is divided", ({ format, whole, events, tokens }) => {
  const texts = fc.constantFrom(JSON.stringify(whole), sse(events), `: ping\n\n${sse(events).trimEnd()}`);
  const counted = fc.property(texts, fc.array(fc.integer({ min: 1, max: 60 }), { size: "large" }), (text, sizes) => {
    const meter = createMeter(format);
    let rest = Buffer.from(text);
    for (const size of [...sizes, rest.length]) {
      meter.feed(rest.subarray(0, size));
      rest = rest.subarray(size);
    }
    expect([meter.finish({ text: "Hi" }), meter.reported()]).toEqual([NO_GUESS, tokens]);
  });
  fc.assert(counted, { seed: 8 });
});

test("no reply makes it throw, or count anything but whole numbers", () => {
  const names = [...new Set(JSON.stringify(samples).match(/(?<=")\w+(?=":)/g)), "iterations", "__proto__"];
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(fc.double(), fc.integer(), fc.string(), fc.constantFrom(null, "compaction", "content_block_delta")),
      fc.dictionary(fc.constantFrom(...names), tie("json"), { maxKeys: 8 }),
      fc.array(tie("json"), { maxLength: 3 }),
    ),
  }));
  const chunk = fc.oneof(
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    json.map((value) => Buffer.from(JSON.stringify(value))),
    json.map((value) => Buffer.from(`data: ${JSON.stringify(value)}\n\n`)),
  );
  const sound = fc.property(fc.constantFrom(...ModelFormat.options), fc.array(chunk), json, (format, chunks, asked) => {
    const meter = createMeter(format, 500);
    for (const each of chunks) meter.feed(each);
    const counts = Object.values({ ...meter.finish(asked), ...meter.reported() });
    expect(counts.filter((count) => !Number.isSafeInteger(count) || count < 0)).toEqual([]);
  });
  fc.assert(sound, { seed: 8, numRuns: 500 });
});

test.each(["data: ", '{"text":"'])("an endless %s… is not held, and is guessed at", (start) => {
  const meter = createMeter("openai-chat", 1000);
  meter.feed(Buffer.from(start));
  for (let sent = 0; sent < 100; sent++) meter.feed(Buffer.alloc(400, "x"));
  expect(meter.finish({}).estimatedOutput).toBeGreaterThan(9000);
});

test.each([
  [
    "anthropic",
    { input_tokens: 5, output_tokens: 7, iterations: [{ type: "compaction", input_tokens: 100, output_tokens: 10 }] },
  ],
  ["openai-chat", { prompt_tokens: 105, completion_tokens: 7, total_tokens: 122 }],
] as const)("%s tokens that are reported off to the side count too", (format, usage) => {
  const meter = createMeter(format);
  meter.feed(Buffer.from(JSON.stringify({ usage })));
  meter.finish({});
  expect(meter.reported()).toMatchObject({ input: 105, output: 17 });
});
