import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { events } from "../../base/events/tables.ts";
import { forges, ownTokens } from "../../services/forges/tables.ts";
import { removePerson } from "../../work/people/store.ts";
import { addActor } from "../../work/people/testing/actor.ts";
import { projects } from "../../work/projects/tables.ts";
import { createApprovals } from "../approvals/approvals.ts";
import { createWorld } from "./testing/world.ts";

const TOKEN = "walts-own-token-9876543210";

async function start(name: string) {
  const world = await createWorld("github");
  const by = await addActor(world.common.transact, { name }, { [world.projectId]: "member" });
  const { id } = by.person;
  const { own } = world.server.forges;
  world.contents.ownToken = TOKEN;
  await own.connect(id, world.fake.name, TOKEN, by);
  const task = await world.addTask();
  const head = await task.work({ a: "1" });
  return { ...world, by, id, own, task, head, open: () => world.server.pulls.open(task.id, {}, by) };
}

test("a person's token opens the pull request that they ask for, does nothing else, and is never shown", async () => {
  const { db, by, id, own, task, open, contents, fake, server, addTask, common } = await start("Walt");
  await expect(own.connect(id, fake.name, "a-wrong-token", by)).rejects.toThrow("refused the token");
  await expect(own.connect(id, "elsewhere.test", TOKEN, by)).rejects.toMatchObject({ code: "forge_not_found" });
  expect(await own.list(id)).toEqual([{ name: fake.name, kind: "github", account: "walt", problem: null }]);
  expect((await server.pulls.draft(task.id, by)).repositories).toMatchObject([{ account: "walt" }]);

  await open();
  await task.refresh();
  const other = await addTask();
  await other.work({ b: "1" });
  await server.pulls.open(other.id, {}, await addActor(common.transact, { name: "Rita" }));
  expect(contents.pulls).toHaveLength(2);
  const pulls = "/api/v3/repos/team/shop/pulls";
  expect(contents.askedWithOwn).toEqual(["GET /api/v3/user", `GET ${pulls}`, `POST ${pulls}`]);
  expect(JSON.stringify([await db.select().from(ownTokens), await db.select().from(events)])).not.toContain(TOKEN);

  await common.transact((unit) => removePerson(unit, id));
  await own.sweep.run("");
  expect(await db.$count(ownTokens)).toBe(0);
});

test("a token that is refused, gone or for another address is said to be, and the shared one does not stand in", async () => {
  const { db, by, id, own, task, open, contents, fake } = await start("Wanda");
  contents.ownToken = null;
  await expect(open()).rejects.toThrow(`${fake.name} refused Wanda's own token. They can replace or remove it`);
  expect(await own.list(id)).toMatchObject([{ problem: expect.stringContaining("refused") }]);

  contents.ownToken = TOKEN;
  await db.update(ownTokens).set({ url: "https://before.test" }).where(eq(ownTokens.forge, fake.name));
  await expect(open()).rejects.toThrow("is gone or out of date");
  expect(await own.list(id)).toMatchObject([{ problem: expect.stringContaining("https://before.test") }]);

  await own.connect(id, fake.name, TOKEN, by);
  contents.throttled = true;
  expect((await open()).pullRequests).toMatchObject([{ state: "opening" }]);
  expect(await db.select().from(forges)).toMatchObject([{ problem: null, restUntil: null }]);
  contents.throttled = false;
  await own.remove(id, fake.name, by);
  await expect(task.refresh()).rejects.toThrow("Wanda's own token");
  expect(contents.pulls).toEqual([]);

  expect((await open()).pullRequests).toMatchObject([{ state: "open" }]);
});

test("a pull request says so for as long as it lacks the approval that its project requires", async () => {
  const { db, by, id, task, head, open, contents, common, projectId } = await start("Will");
  await db
    .update(projects)
    .set({ settings: { requireApproval: true } })
    .where(eq(projects.id, projectId));
  await open();
  expect(contents.pulls[0]?.description).toContain("It has none for this commit");
  await createApprovals(common).approve(task.id, { shop: head }, { actor: by, subject: common.roster.subjectOf(id) });
  await task.refresh();
  expect(contents.pulls[0]?.description).not.toContain("It has none for this commit");
});
