import { getEventListeners, once } from "node:events";
import { expect, test } from "vitest";
import { atMost, orAfter } from "./patience.ts";

test("a deadline says that it timed out, and lets go of the signal that it followed", async () => {
  const { signal } = new AbortController();
  const deadline = orAfter(signal, 1);
  await once(deadline, "abort");
  expect([deadline.reason.name, getEventListeners(signal, "abort")]).toEqual(["TimeoutError", []]);
});

test("a deadline ends with its signal, even one that has already ended", () => {
  const controller = new AbortController();
  const before = orAfter(controller.signal, 60_000);
  controller.abort("closing");
  expect([before.reason, orAfter(controller.signal, 60_000).reason]).toEqual(["closing", "closing"]);
});

test("slow work is left behind without a failure, and a quick failure is passed on", async () => {
  await expect(atMost(0, new Promise(() => {}))).resolves.toBeUndefined();
  await expect(atMost(60_000, Promise.reject(new Error("no")))).rejects.toThrow("no");
});
