import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { maskEchoes } from "./echoes.ts";

const KEY = "sk-sk-0123456789/s";
const PHRASE = "correct-horse-battery";
const hidden = { secrets: [KEY, PHRASE], tokens: [KEY] };

const REPLIES = [
  `data: {"text":"é😀 ${KEY} ${PHRASE}","error":null}`,
  `data: ${JSON.stringify({ text: `{"error": "${PHRASE}"}` })}`,
];
const ERRORS = [
  `data: {"error":{"message":"é😀 ${KEY} ${PHRASE}"}}`,
  `data: {"message":"${PHRASE}",\ndata: "type":"error"}`,
  `data: {"type":"response.failed","why":"${PHRASE}"}`,
  `event: error\ndata: ${PHRASE}`,
];

test("wherever the chunks divide a stream, the key is masked, a header only in an error, and all else is unchanged", async () => {
  const events = fc.array(fc.constantFrom(...REPLIES, ...ERRORS));
  await fc.assert(
    fc.asyncProperty(events, fc.constantFrom("\n\n", "\r\n\r\n"), fc.array(fc.nat(400)), async (all, gap, cuts) => {
      const bytes = Buffer.from(all.join(gap));
      const edges = [0, ...cuts.toSorted((a, b) => a - b)];
      const chunks = edges.map((start, index) => bytes.subarray(start, edges[index + 1]));
      const masked = all.map((event) => (ERRORS.includes(event) ? event.replace(PHRASE, "[key]") : event));
      expect(await text(maskEchoes(Readable.from(chunks), hidden))).toBe(masked.join(gap).replaceAll(KEY, "[key]"));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("the key is masked in the spellings that a provider may give it", async () => {
  const spellings = [KEY.replace("/", "\\/"), encodeURIComponent(KEY), btoa(KEY)];
  expect(await text(maskEchoes(Readable.from([Buffer.from(spellings.join(" "))]), hidden))).toBe("[key] [key] [key]");
});
