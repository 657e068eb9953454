import fc from "fast-check";
import { expect, test } from "vitest";
import { candidatesOf, MAX_CANDIDATES, rankModels } from "./ranking.ts";

const seeded = { seed: 20_261_229, numRuns: 300 };
const rank = (ids: string[]) => rankModels(ids.map((id) => ({ id, created: 0, unfit: false })));

test.each([
  "claude-sonnet-5-5 claude-sonnet-5 claude-opus-5-5 claude-sonnet-4-5-20250929 claude-sonnet-4-20250514 claude-3-7-sonnet-20250219 claude-haiku-5-5 claude-fable-5-1",
  "gpt-6.1-sol gpt-6-sol gpt-5.6-sol gpt-5.6-terra gpt-5.5 gpt-5.5-2026-04-23 gpt-5.3-codex gpt-4o gpt-6-luna gpt-5.4-mini gpt-6-astra gpt-5.5-pro gpt-5.3-chat-latest",
  "gemini-3.1-pro-preview gemini-3.8-flash gemini-3-flash-preview gemini-2.5-pro gemini-3.5-flash-lite gemini-3.8-live",
  "anthropic/claude-sonnet-4.6 anthropic/claude-sonnet-4.5 openai/gpt-5.4 qwen/qwen3-coder qwen/qwen3-coder:free",
  "qwen3-coder:30b qwen2.5-coder:32b qwen2.5-coder:7b qwen3:8b qwen3:0.6b llama3.2:latest smollm2:135m",
  "global.anthropic.claude-sonnet-4-5-20250929-v1:0 us.anthropic.claude-3-5-sonnet-20241022-v2:0",
])("%s", (names) => {
  const best = names.split(" ");
  expect(rank(best.toReversed())).toEqual(best);
});

const version = fc.tuple(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 0, max: 9 }));
const spellings: ((major: number, minor: number) => string)[] = [
  (major, minor) => `claude-sonnet-${major}-${minor}`,
  (major, minor) => `claude-opus-${major}-${minor}-20310101`,
  (major, minor) => `anthropic/claude-sonnet-${major}.${minor}`,
  (major, minor) => `gpt-${major}.${minor}`,
  (major, minor) => `gpt-${major}.${minor}-sol`,
  (major, minor) => `gpt-${major}.${minor}-unheardof`,
  (major, minor) => `gemini-${major}.${minor}-pro-preview`,
  (major, minor) => `qwen${major}.${minor}-coder:32b`,
];
const names = fc.uniqueArray(
  fc.oneof(
    fc.string({ minLength: 1 }),
    fc.tuple(fc.constantFrom(...spellings), version).map(([spell, numbers]) => spell(...numbers)),
  ),
);

test("the later version of a line comes first, whatever the versions are", () => {
  const property = fc.property(fc.constantFrom(...spellings), version, version, (spell, a, b) => {
    fc.pre(a.join() !== b.join());
    const newer = (a[0] - b[0] || a[1] - b[1]) > 0 ? a : b;
    expect(rank([spell(...a), spell(...b)])[0]).toBe(spell(...newer));
  });
  fc.assert(property, seeded);
});

test("a small or very dear model is never the default while an everyday one is offered", () => {
  const other = fc.constantFrom("claude-haiku-N", "claude-fable-N", "gpt-N-mini", "gpt-N-pro", "gemini-N-flash-lite");
  const property = fc.property(fc.constantFrom(...spellings), version, other, version, (spell, a, name, b) => {
    expect(rank([name.replace("N", b.join(".")), spell(...a)])[0]).toBe(spell(...a));
  });
  fc.assert(property, seeded);
});

test("any names are ranked whole, in an order that the listing's own does not change", () => {
  const property = fc.property(names, (ids) => {
    expect(rank(ids).toSorted()).toEqual(ids.toSorted());
    expect(rank(ids.toReversed())).toEqual(rank(ids));
  });
  fc.assert(property, seeded);
});

test("the candidates are few, and start with the best", () => {
  const property = fc.property(names, (ids) => {
    const candidates = candidatesOf(rank(ids));
    expect(candidates).toHaveLength(Math.min(ids.length, MAX_CANDIDATES));
    expect(candidates[0]).toBe(rank(ids)[0]);
  });
  fc.assert(property, seeded);
});

test("one line with many versions does not use up the tries", () => {
  const pros = Array.from({ length: 9 }, (_, minor) => `gemini-3.${minor}-pro`);
  expect(candidatesOf(rank([...pros, "gemini-3-flash"]))).toContain("gemini-3-flash");
});
