import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { FIRST_PERSON, quickTasksOf, type Role, type ServerEvent, type Subject } from "@deskhand/protocol";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { createDb } from "../../base/db/db.ts";
import { DESKHAND } from "../../base/events/facts.ts";
import { newId } from "../../base/ids.ts";
import { createPresence } from "../../features/assignments/presence.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { record } from "../../work/audit/record.ts";
import { openRoster } from "../../work/people/roster.ts";
import { addPerson, setRole, takeRole } from "../../work/people/store.ts";
import { createPlacer } from "../../work/tasks/placer.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { eventSocket } from "./socket.ts";

const database = await createTestDatabase();
afterAll(() => database.close());
const rig = createRig(createDb(database.pool));
const { db, bus, transact, workflow } = rig;
const roster = await openRoster(db, bus);
const handler = eventSocket(createPlacer(db), bus, rig.views, createPresence());

async function person(roles: Record<string, Role> = {}): Promise<string> {
  return transact(async (unit) => {
    const { id } = await addPerson(unit, { name: newId() });
    for (const [projectId, role] of Object.entries(roles)) await setRole(unit, projectId, id, role);
    return id;
  });
}

async function openPage(subject: Subject) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  server.on("connection", (peer) => handler.run(peer, {}, new URLSearchParams(), { subject, actor: DESKHAND }));
  await once(server, "listening");
  const socket = new WebSocket(`ws://127.0.0.1:${(server.address() as AddressInfo).port}`);
  onTestFinished(() => {
    socket.terminate();
    server.close();
  });
  const events: ServerEvent[] = [];
  socket.on("message", (message) => events.push(JSON.parse(String(message))));
  await once(socket, "open");
  const until = (event: object) =>
    vi.waitFor(() => expect(events).toContainEqual(expect.objectContaining(event)), 10_000);
  let followed: string[] = [];
  async function follow(taskIds = followed) {
    followed = taskIds;
    const answers = () => events.filter(({ type }) => type === "following");
    const before = answers().length;
    socket.send(JSON.stringify({ type: "follow", taskIds }));
    await vi.waitFor(() => expect(answers()[before]).toEqual({ type: "following", taskIds }), 10_000);
  }
  /** All that was sent to the page since this was last asked. */
  async function heard(): Promise<ServerEvent[]> {
    await follow();
    return events.splice(0).filter(({ type }) => type !== "following");
  }
  return { until, follow, heard };
}

const pageOf = (personId: string) => openPage(roster.subjectOf(personId));
const say = (taskId: string, text: string) => workflow.say(taskId, { text, mode: "queue" });
const saying = (text: string) => ({ type: "entry", entry: expect.objectContaining({ text }) });

test("a page hears nothing of a project in which its person has no role", async () => {
  const [shop, other] = [await rig.addProject(), await rig.addProject()];
  const [viewer, maintainer, outsider] = [
    await person({ [shop]: "viewer" }),
    await person({ [shop]: "maintainer" }),
    await person({ [other]: "maintainer" }),
  ];
  const narrowed = { ...roster.subjectOf(FIRST_PERSON), only: { permissions: ["read" as const], projectId: other } };
  const [viewing, maintaining] = [await pageOf(viewer), await pageOf(maintainer)];
  const outside = [await pageOf(outsider), await openPage(narrowed)];

  const { id } = await rig.add(shop, { start: false });
  for (const page of [viewing, ...outside]) await page.follow([id, "no-such-task"]);
  await say(id, "Mind the tax");
  bus.publish({ type: "changed", topic: "plan", id });
  bus.publish({ type: "changed", topic: "integrations", id: shop });
  bus.publish({ type: "changed", topic: "access", id: null });
  await transact((unit) => record(unit, "web.allow", "Allowed a host.", { task: id }));
  await transact((unit) => setRole(unit, shop, viewer, "viewer"));
  for (const event of [{ type: "task" }, saying("Mind the tax"), { topic: "plan" }, { topic: "integrations" }]) {
    await viewing.until(event);
  }
  await workflow.remove(id);
  await viewing.until({ type: "task_deleted" });
  await maintaining.until({ type: "changed", topic: "audit", id: null });
  bus.publish({ type: "changed", topic: "prices", id: null });

  for (const page of outside) expect(await page.heard()).toEqual([{ type: "changed", topic: "prices", id: null }]);
  expect(await viewing.heard()).not.toContainEqual(expect.objectContaining({ topic: "audit" }));
  expect(await maintaining.heard()).not.toContainEqual(expect.objectContaining({ type: "entry" }));
});

test("a role that is given or taken counts at once on a page that is open", async () => {
  const shop = await rig.addProject();
  const { id } = await rig.add(shop, { start: false });
  const ada = await person();
  const [page, owner] = [await pageOf(ada), await pageOf(FIRST_PERSON)];
  await page.follow([id]);

  await transact((unit) => setRole(unit, shop, ada, "viewer"));
  await say(id, "Welcome");
  await page.until(saying("Welcome"));
  await transact((unit) => takeRole(unit, shop, ada));
  await page.heard();

  await say(id, "Goodbye");
  await workflow.update(id, { title: "Renamed" });
  await owner.until({ task: expect.objectContaining({ title: "Renamed" }) });
  expect(await page.heard()).toEqual([]);
});

test("an administrator hears nothing of another person's Quick tasks", async () => {
  const ada = await person();
  const [page, owner] = [await pageOf(ada), await pageOf(FIRST_PERSON)];
  const { id } = await rig.add(quickTasksOf(ada), { start: false });
  for (const each of [page, owner]) await each.follow([id]);
  await say(id, "For me alone");
  for (const event of [{ type: "task" }, saying("For me alone"), { topic: "files" }]) await page.until(event);
  expect(await owner.heard()).toEqual([]);
});

test("only those who may read a task are seen to watch it, or see who does", async () => {
  const projectId = await rig.addProject();
  const { id: taskId } = await rig.add(projectId, { start: false });
  const ids = [
    await person(),
    await person({ [projectId]: "member" }),
    await person({ [projectId]: "viewer" }),
  ] as const;
  const [outsider, member, viewer] = [
    await openPage(roster.subjectOf(ids[0])),
    await openPage(roster.subjectOf(ids[1])),
    await openPage(roster.subjectOf(ids[2])),
  ];
  const watchers = async (page: typeof member) =>
    (await page.heard()).flatMap((event) => (event.type === "watching" ? [event.people.map(({ id }) => id)] : []));
  for (const page of [outsider, member]) await page.follow([taskId]);
  expect(await watchers(member)).toEqual([]);

  await viewer.follow([taskId]);
  await transact((unit) => takeRole(unit, projectId, ids[2]));
  expect(await watchers(member)).toEqual([[ids[1], ids[2]], [ids[1]]]);
  expect(await watchers(viewer)).toEqual([[ids[1], ids[2]]]);
  expect(await watchers(outsider)).toEqual([]);
});
