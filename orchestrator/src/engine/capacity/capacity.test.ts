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
