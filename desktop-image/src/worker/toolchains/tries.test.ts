import { expect, test, vi } from "vitest";
import type { Need, Outcome } from "./obtain.ts";
import { createTries } from "./tries.ts";

const need = (tool: Need["tool"], version: string): Need => ({ tool, version, range: version, file: ".tool-versions" });
const failing = () => vi.fn(async (): Promise<Outcome> => ({ use: "none" }));

test("a turn that begins during a download joins it", async () => {
  const [tries, fetch] = [createTries(), failing()];
  await Promise.all([tries(need("node", "20"), fetch).outcome, tries(need("node", "20"), fetch).outcome]);
  expect(fetch).toHaveBeenCalledOnce();
});

test("after a failure, only a tool that the image lacks is waited for again", async () => {
  const [tries, fetch] = [createTries(), failing()];
  const needs = [need("node", "20"), need("go", "1.22")];
  const first = needs.map((each) => tries(each, fetch));
  await Promise.all(first.map(({ outcome }) => outcome));
  const second = [...needs, need("node", "22")].map((each) => tries(each, fetch));
  expect(first.map(({ meanwhile }) => meanwhile)).toEqual(["arriving", "arriving"]);
  expect(second.map(({ meanwhile }) => meanwhile)).toEqual(["none", "arriving", "arriving"]);
  expect(fetch).toHaveBeenCalledTimes(5);
});
