import { FIRST_PERSON } from "@deskhand/protocol";
import { expect, onTestFinished, test } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { createBus } from "../../base/events/bus.ts";
import { createTransact } from "../../base/events/transact.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { creditOf } from "./credit.ts";
import { addPerson, changePerson, removePerson } from "./store.ts";

test("one person's commits are by the installation's author, and name people only while there are others", async () => {
  const database = await createTestDatabase();
  onTestFinished(database.close);
  const db = createDb(database.pool);
  const transact = createTransact(db, createBus());
  const usual = { name: "Build Bot", email: "bot@example.test" };
  const creditTo = (createdBy: string | null) => creditOf(db, { id: "t1", createdBy }, usual);
  const plain = { author: usual, trailers: [] };
  await transact((unit) => changePerson(unit, FIRST_PERSON, { email: "owner@example.test" }));
  expect(await creditTo(FIRST_PERSON)).toEqual(plain);

  const ben = await transact((unit) => addPerson(unit, { name: "Ben" }));
  expect((await creditTo(FIRST_PERSON)).author).toEqual({ name: "Owner", email: "owner@example.test" });
  expect(await creditTo(null)).toEqual(plain);

  await transact((unit) => removePerson(unit, ben.id));
  expect(await creditTo(FIRST_PERSON)).toEqual(plain);
  expect(await creditTo(ben.id)).toEqual({ author: usual, trailers: ["Requested-by: Ben", "Deskhand-Task: t1"] });
});
