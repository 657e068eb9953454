import { randomBytes } from "node:crypto";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { createDb, type Db } from "../../base/db/db.ts";
import { createBus } from "../../base/events/bus.ts";
import { createTransact } from "../../base/events/transact.ts";
import { readSettings } from "../../base/settings/settings.ts";
import { createVault } from "../../base/vault.ts";
import { dialects } from "../../features/forges/testing/world.ts";
import { createTestDatabase, type TestDatabase } from "../../host/postgres/testing/database.ts";
import { parseRepositoryUrl } from "../git/context/git.ts";
import { readRepositoryTokens } from "../secrets/repository-credentials.ts";
import { sendJson, serveLoopback } from "../web/testing/loopback.ts";
import type { ForgeClient } from "./clients/client.ts";
import { createForges, type Forges } from "./forges.ts";
import { forges as forgeRows } from "./tables.ts";
import { type FakeForge, people, startFake } from "./testing/fake.ts";

const SHOP = "team/shop";
const HEAD = "a".repeat(40);
const wanted = { branch: "feature/000001-totals", base: "main", title: "Totals", description: "Adds the tax." };
const vault = createVault(randomBytes(32));
const many = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, index) => make(index));

let database: TestDatabase;
let db: Db;
beforeAll(async () => {
  database = await createTestDatabase();
  db = createDb(database.pool);
});
afterAll(() => database.close());
const bus = createBus();
const launch = (env = {}) =>
  createForges({ db, bus, transact: createTransact(db, bus), vault, settings: readSettings(env) });

describe.each(["github", "gitlab"] as const)("%s", (kind) => {
  let fake: FakeForge;
  let forges: Forges;
  const ask = <T>(work: (client: ForgeClient) => Promise<T>) => forges.ask(fake.name, work);
  const connect = (token = fake.contents.token, url = fake.url) => forges.connect({ kind, url, token });

  beforeEach(async () => {
    fake = await startFake(dialects[kind]);
    forges = await launch();
    await connect();
  });
  afterEach(async () => {
    await fake.close();
    await db.delete(forgeRows);
  });

  test("the token is checked, stored sealed, and given to git only at the forge's own origin", async () => {
    const { token } = fake.contents;
    expect(forges.list()).toMatchObject([{ name: fake.name, kind, account: "olga", problem: null }]);
    expect(JSON.stringify([forges.list(), await db.select().from(forgeRows)])).not.toContain(token);
    expect((await readRepositoryTokens(db, vault))(token)).toBe(true);
    const credentialAt = (url: string) => forges.credentialFor(parseRepositoryUrl(url));
    expect(credentialAt(`${fake.url}/team/shop.git`)).toEqual({ kind: "token", token, username: "olga" });
    expect(credentialAt(`${fake.storage.url}/team/shop.git`)).toBeUndefined();
    expect(credentialAt("git@127.0.0.1:team/shop.git")).toBeUndefined();
    await forges.remove(fake.name);
    expect(credentialAt(`${fake.url}/team/shop.git`)).toBeUndefined();
  });

  test("a pull request is given another base", async () => {
    const { number } = await ask((client) => client.createPull(SHOP, wanted));
    await ask((client) => client.retarget(SHOP, number, "release/2"));
    expect(await ask((client) => client.pull(SHOP, number))).toMatchObject({ base: "release/2" });
  });

  test("401: a wrong token replaces nothing, and a revoked one is shown until it is replaced", async () => {
    await expect(connect("wrong-token")).rejects.toMatchObject({ code: "forge_token_refused", status: 400 });
    expect(await ask((client) => client.account())).toBe("olga");
    fake.contents.token = "another-token";
    await expect(forges.repositories(fake.name)).rejects.toThrow(/refused the token/);
    expect(forges.list()[0]?.problem).toMatch(/refused the token/);
    expect((await connect()).problem).toBeNull();
  });

  test("what is not this kind of forge is refused, and a redirect does not take the token along", async () => {
    const site = await serveLoopback((_request, response) => sendJson(response, 200, { hello: "there" }));
    const moved = await serveLoopback((_request, response) =>
      response.writeHead(301, { location: fake.storage.url }).end(),
    );
    onTestFinished(async () => void (await Promise.all([site.close(), moved.close()])));
    await expect(connect(undefined, site.url)).rejects.toThrow(/is not that kind of forge/);
    await expect(connect(undefined, moved.url)).rejects.toThrow(`points to ${fake.storage.url}`);
    expect(fake.storage.seen).toEqual([]);
    await site.close();
    await expect(connect(undefined, site.url)).rejects.toMatchObject({ code: "forge_unreachable" });
  });

  test("requests go through the server's proxy", async () => {
    const proxy = await serveLoopback((_request, response) =>
      sendJson(response, 200, { login: "far", username: "far" }),
    );
    onTestFinished(proxy.close);
    forges = await launch({ HTTP_PROXY: proxy.url });
    expect((await connect(undefined, "http://forge.invalid")).account).toBe("far");
    expect(proxy.seen.map(({ url }) => url)).toEqual([
      expect.stringMatching(/^http:\/\/forge\.invalid\/api\/v\d\/user$/),
    ]);
  });

  test("repositories are read across pages, up to a bound, without those that cannot be pushed to", async () => {
    fake.contents.repositories = many(250, (index) => `team/app-${index}`);
    const { repositories, more } = await forges.repositories(fake.name);
    expect([repositories.map(({ path }) => path), more]).toEqual([fake.contents.repositories, false]);
    expect(repositories[0]).toEqual({
      path: "team/app-0",
      url: `${fake.url}/team/app-0.git`,
      description: "",
      private: true,
    });
    fake.contents.repositories = many(1300, (index) => `team/app-${index}`);
    expect(await forges.repositories(fake.name)).toMatchObject({ repositories: { length: 1000 }, more: true });
  });

  test("404: an issue is read, and a missing one or a hidden repository says so", async () => {
    const issue = { title: "Totals are wrong", text: "They leave out the tax.", author: "stan", open: true };
    expect(await ask((client) => client.issue(SHOP, 7))).toEqual(issue);
    await expect(ask((client) => client.issue(SHOP, 8))).rejects.toMatchObject({ code: "forge_missing" });
    await expect(ask((client) => client.pull("team/hidden", 1))).rejects.toThrow(/the token cannot see it/);
  });

  test("a pull request is made, found by its branch but not by a fork's, and followed to its end", async () => {
    const common = { ...wanted, path: SHOP, head: HEAD, state: "open", conflict: false } as const;
    fake.contents.pulls.push({ ...common, number: 1, foreign: true }, { ...common, number: 2, branch: "other" });
    expect(await ask((client) => client.pullsFrom(SHOP, wanted.branch))).toEqual([]);
    const made = await ask((client) => client.createPull(SHOP, wanted));
    expect(made).toMatchObject({
      number: 3,
      state: "open",
      head: HEAD,
      base: "main",
      mergeCommit: null,
      mayConflict: false,
    });
    expect(fake.contents.pulls[2]).toMatchObject(wanted);
    for (const change of [{ conflict: true }, { state: "closed" }, { state: "merged" }]) {
      Object.assign(fake.contents.pulls[2] ?? {}, change);
      const expected = { url: made.url, state: change.state ?? "open" };
      expect(await ask((client) => client.pull(SHOP, 3))).toMatchObject({ ...expected, mayConflict: true });
      expect(await ask((client) => client.pullsFrom(SHOP, wanted.branch))).toMatchObject([expected]);
    }
  });

  test("422 and 403: a refusal carries the forge's reason", async () => {
    const create = (branch: string) => ask((client) => client.createPull(SHOP, { ...wanted, branch }));
    await expect(create("missing")).rejects.toMatchObject({
      code: "forge_invalid",
      message: expect.stringMatching(/head invalid|does not exist/),
    });
    await create("twice");
    await expect(create("twice")).rejects.toThrow(/already exists/);
    fake.contents.forbidden = /^POST/;
    await expect(create("other")).rejects.toMatchObject({
      code: "forge_forbidden",
      message: expect.stringMatching(/not accessible|higher privileges/),
    });
    expect(forges.list()).toMatchObject([{ restUntil: null, problem: null }]);
  });

  test.each([null, /check-runs/])(
    "checks are read across pages, with the end of a log (forbidden: %s)",
    async (forbidden) => {
      const { contents } = fake;
      const log = `${"noise\n".repeat(100_000)}token=${contents.token}\n2 tests failed\n`;
      contents.forbidden = forbidden;
      contents.checks = [
        ...many(120, (index) => ({ commit: HEAD, name: `shard ${index}`, state: "passed" as const, log: "" })),
        { commit: HEAD, name: "unit", state: "failed", log },
        { commit: HEAD, name: "flaky", state: "skipped", log: "" },
        { commit: HEAD, name: "deploy", state: "pending", url: "javascript:alert(1)" },
        { commit: HEAD, name: "outside", state: "failed", url: "https://ci.invalid/9" },
        { commit: "b".repeat(40), name: "earlier", state: "failed" },
      ];
      const checks = await ask(async (client) => client.checks(SHOP, await client.createPull(SHOP, wanted)));
      expect(checks.map(({ name, state }) => [name, state])).toEqual([
        ...contents.checks.slice(0, -1).map(({ name, state }) => [name, state]),
        ...(kind === "github" && forbidden ? [["Checks of other apps", "skipped"]] : []),
      ]);
      const [unit, , deploy, outside] = checks.slice(120);
      const tail = await unit?.log?.();
      expect(tail).toMatch(/noise\ntoken=\[token\]\n2 tests failed\n$/);
      expect(tail?.length).toBeLessThan(300_000);
      expect(deploy?.url ?? "").not.toContain("javascript");
      expect([outside?.url, (await outside?.log?.()) ?? null]).toEqual(["https://ci.invalid/9", null]);
      expect(JSON.stringify(fake.storage.seen.map(({ headers }) => headers))).not.toContain(contents.token);
    },
  );

  test("comments are read across pages, with verdicts and with who may write", async () => {
    const { writer, reader, owner, stranger } = people;
    const place = { path: "src/cart.ts", line: 12 };
    fake.contents.remarks = [
      { author: writer, text: "Round it", place },
      ...many(150, (index) => ({ author: reader, text: `${index}` })),
    ];
    fake.contents.verdicts = [
      { author: owner, verdict: "approved" },
      { author: writer, verdict: "changes_requested" },
    ];
    const { remarks, verdicts } = await ask((client) => client.discussion(SHOP, 1));
    expect(remarks.filter(({ text }) => text)).toMatchObject(fake.contents.remarks);
    expect(new Set(remarks.map(({ id }) => id)).size).toBe(remarks.length);
    expect(verdicts).toEqual(fake.contents.verdicts);
    const access = () =>
      ask((client) => Promise.all([owner, writer, reader, stranger].map((each) => client.canWrite(SHOP, each))));
    expect(await access()).toEqual([true, true, false, false]);
    fake.contents.forbidden = /collaborators|members/;
    expect(await access()).toEqual([null, null, null, null]);
  });

  test("what has not changed is answered with 304, on every page", async () => {
    fake.contents.remarks = many(150, (index) => ({ author: people.writer, text: `${index}` }));
    const read = (replies: Parameters<Forges["ask"]>[2]) =>
      forges.ask(fake.name, (client) => client.discussion(SHOP, 1), replies);
    const first = { before: {}, now: {} };
    const found = await read(first);
    const asked = fake.exchanges.splice(0).length - 1;
    expect(await read({ before: first.now, now: {} })).toEqual(found);
    expect(fake.exchanges.map(({ status }) => status)).toEqual(many(asked, () => 304));
    fake.contents.remarks.push({ author: people.writer, text: "New" });
    expect((await read({ before: first.now, now: {} })).remarks).toHaveLength(151);
  });

  test.each([
    ["the last allowed request", { quota: 1 }, 600, false],
    ["a refusal that says until when", { quota: 0 }, 600, true],
    ["a refusal that does not", { throttled: true }, 60, true],
  ])("rate limits: after %s nothing is sent, even after a restart", async (_name, change, seconds, refused) => {
    Object.assign(fake.contents, change);
    fake.exchanges.length = 0;
    const before = Date.now();
    const first = await ask((client) => client.account()).catch((error) => error.code);
    expect(first).toBe(refused ? "forge_rate_limited" : "olga");
    const until = Date.parse(forges.list()[0]?.restUntil ?? "");
    expect(until).toBeGreaterThanOrEqual(before + (seconds - 1) * 1000);
    expect(until).toBeLessThanOrEqual(Date.now() + (seconds + 1) * 1000);

    forges = await launch();
    await expect(ask((client) => client.account())).rejects.toMatchObject({ code: "forge_rate_limited", status: 429 });
    expect(fake.exchanges).toHaveLength(1);

    Object.assign(fake.contents, { quota: 100, throttled: false });
    await db.update(forgeRows).set({ restUntil: new Date() });
    forges = await launch();
    expect(await ask((client) => client.account())).toBe("olga");
  });
});
