import { can, FIRST_PERSON } from "@deskhand/protocol";
import { expect, onTestFinished, test } from "vitest";
import { createDb, type Db } from "../../base/db/db.ts";
import { createBus } from "../../base/events/bus.ts";
import { createTransact, type Unit } from "../../base/events/transact.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { projects } from "../projects/tables.ts";
import { catchUpRoster } from "./catch-up.ts";
import { openRoster } from "./roster.ts";
import { addPerson, changePerson, removePerson, setRole, takeRole } from "./store.ts";

const shop = { projectId: "shop" };

async function createTeam() {
  const database = await createTestDatabase();
  onTestFinished(() => database.close());
  const [db, bus] = [createDb(database.pool), createBus()];
  const roster = await openRoster(db, bus);
  const transact = createTransact(db, bus);
  await db.insert(projects).values({ id: "shop", name: "Shop" });
  const ada = await transact((unit) => addPerson(unit, { name: "Ada" }));
  return { db, bus, roster, transact, ada, restarted: () => openRoster(db, createBus()) };
}

test("a change of role holds at once and after a restart, and ends only what rested on it", async () => {
  const { roster, transact, ada, restarted } = await createTeam();
  const subject = roster.subjectOf(ada.id);
  await transact((unit) => setRole(unit, "shop", "ada", "member"));
  const [watching, working] = [roster.whileAllowed(ada.id, "watch", shop), roster.whileAllowed(ada.id, "work", shop)];
  expect([can(subject, "work", shop), working.aborted]).toEqual([true, false]);

  await transact((unit) => setRole(unit, "shop", ada.id, "viewer"));
  expect([can(subject, "work", shop), working.aborted, watching.aborted]).toEqual([false, true, false]);
  expect((await restarted()).subjectOf(ada.id)).toEqual(subject);

  await transact((unit) => takeRole(unit, "shop", ada.id));
  expect([can(subject, "watch", shop), watching.aborted]).toEqual([false, true]);
});

test("a change that is rolled back gives nothing", async () => {
  const { roster, transact, ada } = await createTeam();
  const failing = transact((unit) => setRole(unit, "shop", ada.id, "maintainer").then(() => Promise.reject("No")));
  await expect(failing).rejects.toBe("No");
  expect(can(roster.subjectOf(ada.id), "read", shop)).toBe(false);
});

test("a change whose commit goes unanswered still comes into force", async () => {
  const { db, bus, roster, transact, ada } = await createTeam();
  const job = catchUpRoster(transact, roster);
  const runs: Promise<unknown>[] = [];
  bus.subscribe((change) => job.wakesOn?.(change) && runs.push(job.run("")));
  const transaction: Db["transaction"] = (work) => db.transaction(work).then(() => Promise.reject("Cut off"));
  async function unanswered(work: (unit: Unit) => Promise<unknown>): Promise<void> {
    await expect(createTransact({ transaction } as Db, bus)(work)).rejects.toBe("Cut off");
    while (runs.length > 0) await runs.pop();
  }

  await unanswered((unit) => setRole(unit, "shop", ada.id, "member"));
  const working = roster.whileAllowed(ada.id, "work", shop);
  expect(working.aborted).toBe(false);
  await unanswered((unit) => takeRole(unit, "shop", ada.id));
  expect(working.aborted).toBe(true);

  await unanswered((unit) => changePerson(unit, ada.id, { admin: true, name: "Ada L" }));
  expect(roster.subjectOf(ada.id)).toMatchObject({ admin: true, person: { name: "Ada L" } });
  await unanswered((unit) => removePerson(unit, ada.id));
  expect(can(roster.subjectOf(ada.id), "read", "self")).toBe(false);
  expect(await roster.missed(db)).toEqual([]);
});

test("the last administrator stays, also when two demote each other at once", async () => {
  const { roster, transact, ada } = await createTeam();
  const demote = (id: string) => transact((unit) => changePerson(unit, id, { admin: false }));
  await expect(demote(FIRST_PERSON)).rejects.toThrow("Owner is the only administrator");
  await expect(transact((unit) => removePerson(unit, FIRST_PERSON))).rejects.toThrow("only administrator");

  await transact((unit) => changePerson(unit, ada.id, { admin: true }));
  const results = await Promise.allSettled([demote(FIRST_PERSON), demote(ada.id)]);
  expect(results.map(({ status }) => status).toSorted()).toEqual(["fulfilled", "rejected"]);
  expect(can(roster.firstAdmin(), "administer", "installation")).toBe(true);
});

test("a removed person may do nothing and keeps their name, which another may then take", async () => {
  const { roster, transact, ada, restarted } = await createTeam();
  await expect(transact((unit) => addPerson(unit, { name: "ADA" }))).rejects.toThrow('called "ADA" already');
  await transact((unit) => setRole(unit, "shop", ada.id, "maintainer"));
  const own = roster.whileAllowed(ada.id, "read", "self");
  await transact((unit) => removePerson(unit, "Ada"));
  expect(own.aborted).toBe(true);

  const other = await transact((unit) => addPerson(unit, { name: "Ada" }));
  for (const each of [roster, await restarted()]) {
    expect([ada, other].map(({ id }) => can(each.subjectOf(id), "read", shop))).toEqual([false, false]);
    expect(each.person(ada.id)?.name).toBe("Ada");
    expect(each.everyone().map(({ id }) => id)).toEqual([FIRST_PERSON, other.id]);
  }
});
