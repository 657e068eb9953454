import { tmpdir } from "node:os";
import { expect, test, vi } from "vitest";
import { createWorld } from "../../services/web/testing/world.ts";
import { createCapacity } from "./capacity.ts";

const { db } = await createWorld();

test("a place is not lost when the database fails as it is lent", async () => {
  const capacity = createCapacity(db, { home: tmpdir(), minFreeMb: 0 }, 1);
  const transaction = db.transaction.bind(db);
  vi.spyOn(db, "transaction").mockImplementationOnce(async (work) => {
    await transaction(work);
    throw new Error("The commit was not answered");
  });
  await expect(capacity.borrow("builder", () => {})).rejects.toThrow("not answered");
  expect(await capacity.borrow("builder", () => {})).not.toBeNull();
});

test("a reserved place is a spare's to give up, is not a builder's, and is no task's until it is released", async () => {
  const capacity = createCapacity(db, { home: tmpdir(), minFreeMb: 0 }, 1);
  const build = await capacity.borrow("builder", () => {});
  expect(await capacity.reserve(() => {})).toBeNull();
  build?.release();

  const giveWay = vi.fn();
  await capacity.borrow("spare", giveWay);
  const place = await capacity.reserve(() => {});
  expect(giveWay).toHaveBeenCalledOnce();
  expect([await capacity.reserve(() => {}), await db.transaction(capacity.claim)]).toEqual([null, false]);
  place?.release();
  expect(await db.transaction(capacity.claim)).toBe(true);
});

test("the holder of a reserved place is told when the disk runs low", async () => {
  const settings = { home: tmpdir(), minFreeMb: 0 };
  const capacity = createCapacity(db, settings, 1);
  const told: string[] = [];
  await capacity.reserve((why) => told.push(why));
  await capacity.reclaim();
  settings.minFreeMb = 2 ** 40;
  await capacity.reclaim();
  expect(told).toEqual([expect.stringContaining("of disk space is free")]);
});
