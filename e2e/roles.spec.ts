import { fileApi, memberApi, sessionFileApi, sockets, taskApi, threadApi, tokenApi } from "@deskhand/protocol";
import { type Answer, type Door, doorsOf, type Headers, type Ids, knock } from "./testing/doors.ts";
import { expect, test } from "./testing/fixtures.ts";
import { furnish, SHARED_PARAMS } from "./testing/furnished.ts";
import { addPerson } from "./testing/people.ts";
import { openWith } from "./testing/raw-viewer.ts";
import { serveReceiver } from "./testing/receivers.ts";
import { isInProject, isReading, leastRank, RANKS, type Rank, spansProjects } from "./testing/who-may.ts";

/** An id of the same form, which names nothing. */
const unlike = (id: string) =>
  id.replace(/[^:]+$/, (key) => (/^\d+$/.test(key) ? String(Number(key) + 7919) : [...key].reverse().join("")));
const mapIds = (ids: Ids, change: (id: string) => string): Ids =>
  Object.fromEntries(Object.entries(ids).map(([name, id]) => [name, change(id)]));
const only = (ids: Ids, names: string[]): Ids => Object.fromEntries(names.map((name) => [name, ids[name] ?? "x"]));

/** Asks with real ids and with made-up ones. An error may repeat an id, but must differ in nothing else. */
async function bothAnswers(ids: Ids, ask: (ids: Ids) => Promise<Answer>): Promise<[Answer, Answer]> {
  const [real, missing] = await Promise.all([ask(ids), ask(mapIds(ids, unlike))]);
  const keys = Object.values(ids).map((id) => id.replace(/^\w+:/, ""));
  return [real, { ...missing, body: keys.reduce((body, key) => body.replaceAll(unlike(key), key), missing.body) }];
}

function verdictOf({ status, body }: Answer): string {
  if (status === 404 && /There is no (project|task|file|link) |^$/.test(body)) return "hidden";
  return { 401: "signed out", 403: "refused", 500: "failed" }[status] ?? "let in";
}

test("every route and socket keeps to the roles, and shows an outsider nothing", async ({ startServer }) => {
  const receiver = await serveReceiver();
  const server = await startServer({ DESKHAND_PRIVATE_HOSTS: receiver.host });
  const outsider = await addPerson(server, "Otto");
  const events = await openWith(server, outsider.token, sockets.events);
  const [ours, theirs] = await Promise.all([
    furnish(server, { word: "walrus", count: 1, keeper: outsider.api, receiver: receiver.url }),
    furnish(server, { word: "zebra", count: 2, keeper: server.api, receiver: receiver.url }),
  ]);
  const { project = "" } = theirs.ids;
  await server.api.call(memberApi.set, { project: "walrus-project", person: "Otto", body: { role: "maintainer" } });
  const traces = new RegExp(["zebra", project, theirs.ids.task, theirs.ids.file].join("|"), "i");

  const doors = (await doorsOf(server)).filter(({ access }) => access !== "public");
  const ownedIn = (door: Door) => door.params.filter((name) => !SHARED_PARAMS.includes(name));
  expect(doors.length).toBeGreaterThan(150);
  const unknown = doors.flatMap(ownedIn).filter((name) => !theirs.ids[name]);
  expect(unknown, "Each needs a real id in testing/furnished.ts").toEqual([]);

  const bearer = (secret: string) => ({ authorization: `Bearer ${secret}` });
  const owner = bearer(server.token);
  const browserOf = async (name: string, roles = {}, admin = false) => ({
    cookie: await (await addPerson(server, name, roles, { admin })).cookie(),
  });
  const tokenOf = async (name: string, body: object) =>
    bearer((await server.api.call(tokenApi.create, { body: { name, ...body } })).secret);
  const otto = { cookie: await outsider.cookie() };
  const narrowed = await tokenOf("elsewhere", { project: ours.ids.project });

  await test.step("each role gets in where the manual says, before any body is read", async () => {
    const isNarrow = (door: Door) => !spansProjects(door);
    const callers: [string, Headers, Rank, ((door: Door) => boolean)?][] = [
      ["an outsider", otto, "person"],
      ["a viewer", await browserOf("Vera", { [project]: "viewer" }), "viewer"],
      ["a member", await browserOf("Mel", { [project]: "member" }), "member"],
      ["a maintainer", await browserOf("Max", { [project]: "maintainer" }), "maintainer"],
      ["an administrator", await browserOf("Ada", {}, true), "administrator"],
      ["a member's token", await tokenOf("all", { user: "Mel" }), "member"],
      ["an administrator's token for the project", await tokenOf("here", { project }), "maintainer", isNarrow],
      ["an administrator's token for another", narrowed, "person", isNarrow],
      ["an administrator's token for reading", await tokenOf("read", { readOnly: true }), "administrator", isReading],
    ];
    for (const door of doors) {
      // A body that cannot be read lets a caller in, and changes nothing.
      const harmless = /^(GET|SOCKET)$/.test(door.method) ? door.sample : { query: {}, body: "{" };
      const tries = callers.map(async ([who, headers, rank, allows = () => true]) => {
        const isHighEnough = RANKS.indexOf(rank) >= RANKS.indexOf(leastRank(door));
        const isIn = isHighEnough && allows(door) && (door.access !== "root" || "cookie" in headers);
        const expected = rank === "person" && isInProject(door) ? "hidden" : isIn ? "let in" : "refused";
        const answer = await knock(server, door, headers, theirs.ids, harmless);
        return verdictOf(answer) === expected
          ? []
          : `${who} must be ${expected}: ${answer.status} ${answer.body.slice(0, 200)}`;
      });
      expect.soft((await Promise.all(tries)).flat(), door.name).toEqual([]);
    }
  });

  await test.step("the other project's ids are real", async () => {
    const reads = doors.filter(({ method }) => method === "GET");
    const unproven = new Set(reads.flatMap(ownedIn));
    for (const door of reads) {
      const last = ownedIn(door).at(-1) ?? "";
      if (!unproven.has(last)) continue;
      const ask = (ids: Ids) => knock(server, door, owner, { ...theirs.ids, ...ids });
      const [real, missing] = await bothAnswers(only(theirs.ids, [last]), ask);
      if (real.status === 200 && missing.status >= 400) unproven.delete(last);
    }
    expect.soft([...unproven]).toEqual([]);
  });

  await test.step("to an outsider they are as ids that name nothing, also under a task or project of their own", async () => {
    for (const door of doors) {
      const owned = ownedIn(door);
      const aliases = theirs.aliases.filter((alias) => (owned[0] ?? "") in alias);
      const tries = [
        ...owned.map((_, index) => only(theirs.ids, owned.slice(index))),
        ...aliases.map((alias) => only({ ...theirs.ids, ...alias }, owned)),
      ];
      for (const foreign of tries) {
        const [real, missing] = await bothAnswers(foreign, (ids) => knock(server, door, otto, { ...ours.ids, ...ids }));
        const what = `${door.name}, with ${JSON.stringify(foreign)}`;
        expect.soft(real, what).toEqual(missing);
        expect.soft(real.body, `${what}, must get past its schemas`).not.toContain("invalid_input");
      }
    }
  });

  await test.step("no list, count or search has a trace of it", async () => {
    await addPerson(server, "Bo", { [project]: "maintainer", "walrus-project": "maintainer" });
    const halfOfBo = await tokenOf("half", { user: "Bo", project: ours.ids.project });
    const traced = new Set<string>();
    for (const door of doors.filter(({ method }) => method === "GET")) {
      for (const headers of [owner, otto, narrowed, halfOfBo]) {
        const ask = (query: Ids) =>
          knock(server, door, headers, ours.ids, { query: { ...door.sample.query, ...query } });
        const words = door.queries.filter((name) => /^(text|search)$/.test(name)).map((name) => ({ [name]: "zebra" }));
        for (const query of [{}, ...words]) {
          const { body } = await ask(query);
          if (headers !== owner) expect.soft(body, door.name).not.toMatch(traces);
          else if (traces.test(body)) traced.add(door.name);
        }
        if (headers === owner) continue;
        const named: Ids = { ...theirs.ids, ...(door.name === "GET /tasks" && { before: theirs.task.id }) };
        for (const name of door.queries.filter((each) => each in named)) {
          const [real, missing] = await bothAnswers(only(named, [name]), ask);
          expect.soft(real, `${door.name}?${name}`).toEqual(missing);
        }
      }
    }
    const lists = ["audit", "library", "needs", "projects", "search", "shares", "tasks", "tokens"];
    expect.soft([...traced], "The owner finds it").toEqual(expect.arrayContaining(lists.map((list) => `GET /${list}`)));
  });

  await test.step("nor can a body bring its files or tasks in", async () => {
    const { api } = outsider;
    const { task = "", scope = "", project = "" } = ours.ids;
    const asks: ((ids: Ids) => Promise<unknown>)[] = [
      ({ file = "" }) => api.call(fileApi.lookUp, { body: { ids: [file] } }),
      ({ file = "" }) => api.call(sessionFileApi.transfer, { task, body: { file } }),
      ({ file = "" }) => api.call(threadApi.say, { task, body: { text: "Look", attachments: [file] } }),
      (ids) => api.call(fileApi.move, { scope, body: { from: "outputs/walrus.txt", to: "a", toScope: ids.scope } }),
      (ids) => api.call(taskApi.create, { project, body: { prompt: "Later", waitsFor: [ids.task ?? ""] } }),
    ];
    for (const ask of asks) {
      const [real, missing] = await bothAnswers(only(theirs.ids, ["file", "scope", "task"]), (ids) =>
        ask(ids).then(
          (reply) => ({ status: 200, body: JSON.stringify(reply) }),
          ({ status, message }) => ({ status, body: message }),
        ),
      );
      expect.soft(real, String(ask)).toEqual(missing);
    }
  });

  await test.step("the outsider's page, webhook and chat have heard nothing of it all along", async () => {
    events.peer.send(JSON.stringify({ type: "follow", taskIds: [theirs.task.id, ours.task.id] }));
    await expect.poll(() => events.heard.join()).toContain('"following"');
    await theirs.task.say("@say One more zebra.");
    await theirs.task.settled();
    await server.api.call(taskApi.update, { task: ours.task.id, body: { title: "Heard" } });
    await expect.poll(() => events.heard.join()).toContain('"Heard"');
    // The answer to `follow` repeats what the page sent.
    expect(events.heard.filter((event) => !event.includes('"following"')).join("\n")).not.toMatch(traces);
    const sentTo = (path: string) =>
      receiver
        .at(path)
        .map(({ body }) => String(body))
        .join("\n");
    await expect.poll(() => sentTo("/zebra")).toMatch(traces);
    expect(sentTo("/walrus")).not.toMatch(traces);
  });
  events.peer.close();
  await receiver.close();
});
