import { expect, test } from "vitest";
import { createFailureCounter, MAX_FAILURES } from "./failures.ts";
import { addressOf } from "./origins.ts";

test("an address waits out its minute alone, and a flood is reported once", () => {
  let now = 0;
  const reported = [];
  const fail = createFailureCounter(
    (address) => reported.push(address),
    () => now,
  );
  for (const address of ["a", "b"]) for (let tries = 0; tries < MAX_FAILURES; tries++) expect(fail(address)).toBe(0);
  now = 15_000;
  expect([fail("a"), fail("a"), fail("b"), fail("c")]).toEqual([45, 45, 45, 0]);
  expect(reported).toEqual(["a"]);
  now = 60_000;
  expect(fail("a")).toBe(0);
});

test("a forwarded address counts only as far as there are proxies", () => {
  const request = {
    headers: { "x-forwarded-for": "192.0.2.1, 192.0.2.2" },
    socket: { remoteAddress: "::ffff:192.0.2.3" },
  };
  expect([0, 1, 2, 3].map((hops) => addressOf(request, hops))).toEqual([
    "192.0.2.3",
    "192.0.2.2",
    "192.0.2.1",
    "192.0.2.3",
  ]);
});
