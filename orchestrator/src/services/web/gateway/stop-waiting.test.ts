import { STOP_WAITING } from "@deskhand/protocol/link";
import { expect, test } from "vitest";
import { createWorld } from "../testing/world.ts";
import { startSandbox } from "./testing/sandbox.ts";

const { db } = await createWorld();

test("a sandbox gives up only its own held requests to the hosts that it names, and the card stays", async () => {
  const first = await startSandbox(db, {});
  const second = await first.addTask();
  const [font, docs] = [first.tunnel("fonts.example:443"), first.ask("http://docs.example/")];
  const others = second.ask("http://fonts.example/");
  await expect.poll(first.pending).toEqual(["docs.example", "fonts.example"]);
  await expect.poll(second.pending).toEqual(["fonts.example"]);

  const body = JSON.stringify({ hosts: ["fonts.example", "slow.example"] });
  const fromPage = { method: "POST", headers: { origin: "http://localhost:3000" } };
  expect(await first.ask(STOP_WAITING, fromPage, body)).toMatchObject({ status: 403 });
  expect(await first.ask(STOP_WAITING, { method: "POST" }, "{}")).toMatchObject({ status: 400 });
  expect(await first.ask(STOP_WAITING, { method: "POST" }, "{")).toMatchObject({ status: 400 });
  expect((await first.ask(STOP_WAITING, { method: "POST" }, body)).body).toBe('{"hosts":["fonts.example"]}');
  expect(await font).toMatchObject({ status: 403, reason: expect.stringContaining("nobody has allowed it yet") });
  await expect.poll(first.pending).toEqual(["docs.example", "fonts.example (given up)"]);

  await first.decide("task", "docs.example");
  await second.decide("task", "fonts.example");
  expect([(await docs).status, (await others).status]).toEqual([200, 200]);
});
