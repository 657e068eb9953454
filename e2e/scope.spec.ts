import {
  ApiError,
  auditApi,
  BUILT_IN_PROJECT,
  type Client,
  comparisonApi,
  fileApi,
  memberApi,
  projectApi,
  quickTasksOf,
  scopes,
  searchApi,
  sessionFileApi,
  skillApi,
  taskApi,
  threadApi,
} from "@deskhand/protocol";
import { startHttpHost } from "../orchestrator/src/services/git/testing/http-host.ts";
import { makeUpstream } from "../orchestrator/src/services/git/testing/upstream.ts";
import { expect, test } from "./testing/fixtures.ts";
import { addPerson } from "./testing/people.ts";

/** A refusal, with the name that was asked for taken out of it. */
async function refusal(call: Promise<unknown>, name = "\0"): Promise<string> {
  const error = await call.then(undefined, (error: unknown) => error);
  if (!(error instanceof ApiError)) throw new Error(`It was not refused: ${JSON.stringify(error)}`);
  return `${error.status} ${error.code} ${error.message.replace(name, "…")}`;
}

async function expectAsMissing(real: string, ask: (name: string) => Promise<unknown>): Promise<void> {
  expect(await refusal(ask(real), real)).toBe(await refusal(ask("nothing"), "nothing"));
}

const addTask = (api: Client, project: string, prompt: string, attachments?: string[]) =>
  api.call(taskApi.create, { project, body: { prompt, start: false, attachments } });
const put = (api: Client, scope: string, path: string) =>
  api.call(fileApi.put, { scope, query: { path }, bytes: new Blob([path]) });
const titles = (tasks: { title: string }[]) => tasks.map(({ title }) => title);
const yamlOf = (name: string, spec = "{}") =>
  `apiVersion: helix.ml/v1alpha1\nkind: Project\nmetadata:\n  name: ${name}\nspec: ${spec}\n`;

test("lists, queries and bodies reach only a person's own projects @long", async ({ startServer }) => {
  const server = await startServer();
  const owner = server.api;
  const shop = await owner.call(projectApi.create, { body: { name: "shop" } });
  const payroll = await owner.call(projectApi.create, { body: { name: "payroll" } });
  const { api } = await addPerson(server, "Ada", { shop: "maintainer" });
  const hidden = await addTask(owner, "payroll", "Walrus salaries");
  const own = await addTask(owner, "shop", "Walrus totals");
  const secret = await put(owner, scopes.project("payroll"), "salaries.csv");

  await test.step("lists and search", async () => {
    expect(await api.call(projectApi.list, {})).toMatchObject([{ name: "shop" }]);
    expect(titles(await api.call(taskApi.list, {}))).toEqual(["Walrus totals"]);
    const found = async (by: Client, text: string) =>
      titles((await by.call(searchApi.tasks, { query: { text } })).matches.map(({ task }) => task));
    await expect.poll(() => found(owner, "walrus")).toHaveLength(2);
    for (const text of ["walrus", "#1"]) expect(await found(api, text)).toEqual(["Walrus totals"]);
    expect(await found(api, hidden.id)).toEqual([]);
    await expectAsMissing("payroll", (project) => api.call(taskApi.list, { query: { project } }));
    await expectAsMissing("payroll", (project) => api.call(fileApi.library, { query: { project } }));
    await expectAsMissing(payroll.id, (project) => api.call(searchApi.tasks, { query: { project, text: "a" } }));
    await expectAsMissing(hidden.id, (before) => api.call(taskApi.list, { query: { before } }));
  });

  await test.step("what needs a person", async () => {
    for (const { id, projectId } of [hidden, own]) {
      await owner.call(taskApi.create, { project: projectId, body: { prompt: `After ${projectId}`, waitsFor: [id] } });
      await owner.call(taskApi.cancel, { task: id });
    }
    expect(await owner.call(taskApi.needs, {})).toHaveLength(2);
    expect(await api.call(taskApi.needs, { query: { everyone: true } })).toMatchObject([{ projectId: shop.id }]);
  });

  await test.step("the audit log and skills", async () => {
    const { entries } = await api.call(auditApi.list, {});
    expect(new Set(entries.map(({ projectId, actor }) => `${projectId} ${actor.address}`))).toEqual(
      new Set([`${shop.id} null`]),
    );
    expect((await api.call(auditApi.list, { query: { project: "payroll" } })).entries).toEqual([]);
    for (const [name, projects] of Object.entries({ wages: ["payroll"], both: ["payroll", "shop"] })) {
      const base64 = btoa(`---\nname: ${name}\ndescription: Helps\n---\nHelp.\n`);
      await owner.call(skillApi.add, { body: { files: [{ path: "SKILL.md", base64, executable: false }], projects } });
    }
    expect(await api.call(skillApi.list, {})).toMatchObject([{ name: "both", projects: [shop.id] }]);
    await expectAsMissing("wages", (skill) => api.call(skillApi.show, { skill }));
  });

  await test.step("files and tasks that a body names", async () => {
    const upload = await owner.call(fileApi.stage, { query: { path: "draft.txt" }, bytes: new Blob(["draft"]) });
    const task = (await addTask(api, "shop", "Mine")).id;
    for (const { id } of [secret, upload]) {
      expect(await api.call(fileApi.lookUp, { body: { ids: [id] } })).toEqual([]);
      await expectAsMissing(id, (file) => api.call(fileApi.show, { file }));
      await expectAsMissing(id, (file) => addTask(api, "shop", "Read it", [file]));
      await expectAsMissing(id, (file) => api.call(threadApi.say, { task, body: { text: "Go", attachments: [file] } }));
      await expectAsMissing(id, (file) => api.call(sessionFileApi.transfer, { task, body: { file } }));
      await expectAsMissing(id, (file) => {
        const body = { prompt: "Read it", variants: [{ hint: "One" }, { hint: "Two" }], attachments: [file] };
        return api.call(comparisonApi.start, { project: "shop", body });
      });
    }
    await expectAsMissing(hidden.id, (id) => api.call(taskApi.update, { task, body: { waitsFor: [id] } }));
    const mine = await api.call(fileApi.stage, { query: { path: "mine.txt" }, bytes: new Blob(["mine"]) });
    await expectAsMissing(mine.id, (file) => owner.call(fileApi.show, { file }));
    await addTask(api, "shop", "Read it", [mine.id]);
    await addTask(owner, "shop", "Read it", [secret.id]);

    const scope = scopes.project("shop");
    await put(api, scope, "a.txt");
    const move = (toScope: string) => api.call(fileApi.move, { scope, body: { from: "a.txt", to: "a.txt", toScope } });
    await expectAsMissing("payroll", (project) => move(scopes.project(project)));
    expect(await refusal(move(scopes.installation))).toContain("403");
    await move(scopes.project(BUILT_IN_PROJECT.id));
  });

  await test.step("a key is its person's own", async () => {
    const create = (by: Client, prompt: string) =>
      by.call(taskApi.create, { project: "shop", body: { prompt, start: false, key: "nightly" } });
    const made = [await create(owner, "Theirs"), await create(api, "Hers"), await create(api, "Hers again")];
    expect(titles(made)).toEqual(["Theirs", "Hers", "Hers"]);

    const task = made[0]?.id ?? "";
    const say = async (by: Client, text: string) =>
      (await by.call(threadApi.say, { task, body: { text, key: "1" } })).text;
    const find = async () => (await api.call(threadApi.findMessage, { task, query: { key: "1" } })).message?.text;
    expect([await say(owner, "Theirs"), await find()]).toEqual(["Theirs", undefined]);
    expect([await say(api, "Hers"), await say(api, "Hers again"), await find()]).toEqual(["Hers", "Hers", "Hers"]);
  });

  await test.step("no name shows that it is taken", async () => {
    await expectAsMissing("payroll", (name) => api.call(projectApi.create, { body: { name } }));
    await expectAsMissing("payroll", (name) => api.call(projectApi.update, { project: "shop", body: { name } }));
    for (const dryRun of [true, false]) {
      await expectAsMissing("payroll", (name) => api.call(projectApi.apply, { body: { yaml: yamlOf(name), dryRun } }));
    }
    const yaml = yamlOf("shop", "{ description: Ours }");
    const viewer = await addPerson(server, "Vic", { shop: "viewer" });
    expect(await refusal(viewer.api.call(projectApi.apply, { body: { yaml } }))).toContain("needs the role maintainer");
    expect((await api.call(projectApi.apply, { body: { yaml } })).changes).toEqual(["Set description"]);
  });
});

test("each person has Quick tasks of their own @long", async ({ startServer, page }) => {
  const server = await startServer();
  const owner = server.api;
  const ada = await addPerson(server, "Ada");
  const [project, hers] = [BUILT_IN_PROJECT.id, quickTasksOf(ada.id)];
  const first = await addTask(owner, project, "The owner's errand");
  const task = await addTask(ada.api, BUILT_IN_PROJECT.name, "Ada's errand");
  expect([first.projectId, task.projectId]).toEqual([project, hers]);

  await test.step("with its own tasks, files and hosts, which not even an administrator sees", async () => {
    await put(ada.api, scopes.project(project), "notes.txt");
    await ada.api.call(projectApi.update, { project, body: { settings: { allowedHosts: ["example.com"] } } });
    expect(titles(await ada.api.call(taskApi.list, { query: { project } }))).toEqual(["Ada's errand"]);
    expect(titles(await owner.call(taskApi.list, {}))).toEqual(["The owner's errand"]);
    expect((await owner.call(projectApi.show, { project })).settings.allowedHosts).toEqual([]);
    expect((await owner.call(fileApi.list, { scope: scopes.project(project) })).entries).toHaveLength(1);
    expect(await owner.call(projectApi.list, {})).toEqual([]);
    await expectAsMissing(task.id, (id) => owner.call(taskApi.show, { task: id }));
    await expectAsMissing(hers, (id) => owner.call(projectApi.show, { project: id }));
    await expectAsMissing(first.id, (id) => ada.api.call(taskApi.show, { task: id }));
    const share = owner.call(memberApi.set, { project, person: ada.id, body: { role: "viewer" } });
    expect(await refusal(share)).toContain("has no members");
    expect(await refusal(ada.api.call(projectApi.remove, { project }))).toContain("built_in");

    await ada.api.call(taskApi.remove, { task: (await addTask(ada.api, project, "A private matter")).id });
    const deleted = async (api: Client) =>
      (await api.call(auditApi.list, { query: { action: "task.delete" } })).entries;
    expect(await deleted(owner)).toMatchObject([{ where: "Quick tasks" }]);
    expect(await deleted(ada.api)).toMatchObject([{ where: "Quick tasks #2 A private matter" }]);
  });

  await test.step("the pages lead to them", async () => {
    await ada.signIn(page);
    await page.goto(`${server.url}/projects/${project}`);
    await expect(page.getByRole("main").getByText("Ada's errand")).toBeVisible();
    await addTask(ada.api, project, "Another errand");
    await expect(page.getByRole("main").getByText("Another errand")).toBeVisible();
    await expect(page.getByText("The owner's errand")).toHaveCount(0);
    await page.getByRole("link", { name: "Network" }).click();
    await expect(page.getByRole("main")).toContainText("example.com");
    await expect(page.getByRole("main").getByRole("switch").first()).toBeEnabled();
  });
});

test("only an administrator lends a project what the server can reach @long", async ({ startServer, page }, info) => {
  const { path } = await makeUpstream(info.outputPath("shop.git"));
  const [listed, inner] = [
    await startHttpHost(info.outputDir, { token: "right" }),
    await startHttpHost(info.outputDir),
  ];
  try {
    const server = await startServer({ DESKHAND_PRIVATE_HOSTS: listed.authority });
    const { id: project } = await server.api.call(projectApi.create, { body: { name: "shop" } });
    const { api } = await addPerson(server, "Ada", { shop: "maintainer" });
    const attach = (url: string) => api.call(projectApi.addRepository, { project, body: { url } });
    const apply = (url: string, dryRun = false) => {
      const yaml = yamlOf("shop", `{ repositories: [{ url: "${url}" }] }`);
      return api.call(projectApi.apply, { body: { yaml, dryRun, folder: info.outputDir } });
    };
    for (const ask of [attach, apply]) {
      for (const url of [path, `file://${path}`]) expect(await refusal(ask(url))).toContain("Only an administrator");
      expect(await refusal(ask(inner.url("shop.git")))).toContain("is a private address");
    }
    expect(await refusal(apply("~/shop", true))).toContain("Only an administrator");
    await expectAsMissing("shop.git", (name) => apply(name, true));
    expect(inner.requests).toEqual([]);

    const { repositories } = await attach(listed.url("shop.git").replace("//", "//ada:right@"));
    expect(repositories).toMatchObject([{ trusted: false, credential: "token" }]);
    const change = (body: { trusted?: true; credential?: null }) =>
      api.call(projectApi.updateRepository, { project, repository: "shop", body });
    expect(await refusal(change({ trusted: true }))).toContain("Only an administrator may trust");

    await server.signIn(page);
    await page.goto(`${server.url}/projects/${project}/settings/repositories`);
    await expect(page.getByText("Not trusted")).toBeVisible();
    await page.getByRole("button", { name: "Actions for shop" }).click();
    await page.getByRole("menuitem", { name: "Trust…" }).click();
    await page.getByRole("button", { name: "Trust repository" }).click();
    await expect(page.getByText("Not trusted")).toHaveCount(0);
    expect(await refusal(change({ credential: null }))).toContain("would be reached with the server's own");
  } finally {
    await Promise.all([listed.close(), inner.close()]);
  }
});
