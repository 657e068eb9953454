import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { startHttpHost } from "../../../services/git/testing/http-host.ts";
import { repositories } from "../../../work/projects/tables.ts";
import { tasks } from "../../../work/tasks/tables.ts";
import { test } from "../testing/world.ts";
import { dropUnused } from "./removal.ts";

test("repositories of the same name get their own folders, and the first is primary", async ({ world }) => {
  const urls = ["a/app.git", "b/App.git"].map((name) => ({ url: world.upstream(name).url }));
  const project = await world.add({ name: "shop", repositories: urls });
  expect(project.repositories).toMatchObject([
    { name: "app", baseBranch: "main", primary: true },
    { name: "App-2", baseBranch: "main", primary: false },
  ]);
  expect(world.mirrors()).toHaveLength(2);
  expect(world.published).toContainEqual({ type: "changed", topic: "projects", id: project.id });
});

test("a project that cannot be made leaves nothing behind", async ({ world }) => {
  const good = { url: world.upstream("app.git").url };
  const refusals = [
    [{ repositories: [good, { url: join(world.folder, "gone.git") }] }, /gone\.git/],
    [{ repositories: [{ ...good, baseBranch: "nope" }] }, /nope/],
    [{ repositories: [good, good] }, /already/],
    [{ repositories: [good], settings: { provider: "acme" } }, /"acme"/],
    [{ repositories: [good], settings: { agent: "hal" } }, /"hal".*opencode/],
    [{ name: "..", repositories: [good] }, /cannot be named/],
  ] as const;
  for (const [input, cause] of refusals) {
    await expect(world.add({ name: "shop", ...input, repositories: [...input.repositories] })).rejects.toThrow(cause);
  }
  expect(await world.projects.list()).toEqual([]);
  expect(world.mirrors()).toEqual([]);
});

test("simultaneous requests make one project, and lose no change", async ({ world }) => {
  const [a, b, c] = ["a/app.git", "b/app.git", "c/app.git"].map((name) => world.upstream(name).url);
  const tries = await Promise.allSettled(
    [1, 2, 3].map(() => world.add({ name: "shop", repositories: [{ url: `${a}` }] })),
  );
  expect(tries.map((each) => (each.status === "rejected" ? each.reason.code : "made"))).toEqual([
    "made",
    "project_exists",
    "project_exists",
  ]);
  await Promise.all([
    world.projects.addRepository("shop", { url: `${b}` }),
    world.projects.update("shop", { settings: { cpus: 3 } }),
    world.projects.addRepository("shop", { url: `${c}` }),
    world.projects.update("shop", { settings: { autoStart: true } }),
  ]);
  const project = await world.projects.show("shop");
  expect(project.repositories.map(({ name }) => name)).toEqual(["app", "app-2", "app-3"]);
  expect(project.settings).toMatchObject({ cpus: 3, autoStart: true });
  expect(world.mirrors()).toHaveLength(3);
});

test("settings that could not work are refused, and the old ones stay", async ({ world }) => {
  await world.add({ name: "other" });
  const before = await world.add({ name: "shop", settings: { files: [{ path: "config/.env", content: "A=1" }] } });
  for (const path of ["../x", "/etc/x", "a/../../x", "~/x", ".git/hooks/x", "a/", "a\nb"]) {
    const change = world.projects.update("shop", { settings: { files: [{ path, content: "" }] } });
    await expect(change).rejects.toMatchObject({ code: "bad_setting" });
  }
  await expect(world.projects.update("shop", { settings: { guidelines: "a\0" } })).rejects.toThrow(/binary/);
  await expect(world.projects.update("shop", { name: "other" })).rejects.toMatchObject({ code: "project_exists" });
  expect(await world.projects.show("shop")).toEqual(before);
});

test("a token is kept sealed and never shown, and is replaced only by one that works", async ({ world }) => {
  world.upstream("app.git");
  const host = await startHttpHost(world.folder, { token: "hunter2" });
  onTestFinished(host.close);
  const url = host.url("app.git");
  const shown = await world.add({ name: "shop", repositories: [{ url: url.replace("//", "//ada:hunter2@") }] });
  expect(shown.repositories).toMatchObject([{ url, credential: "token" }]);
  await world.projects.update("shop", { settings: { cpus: 1 } });
  const [stored] = await world.db.select().from(repositories);
  expect(stored?.credential).toMatch(/^v1\./);
  expect(JSON.stringify([shown, stored, await world.projects.exportYaml("shop")])).not.toContain("hunter2");

  const replace = (token: string) =>
    world.projects.updateRepository("shop", "app", { credential: { kind: "token", token } });
  const retry = vi.spyOn(world.git, "retryPushes");
  host.token = "hunter3";
  await expect(replace("wrong")).rejects.toThrow(/refused/);
  expect(await world.db.select().from(repositories)).toEqual([stored]);
  await replace("hunter3");
  expect(retry.mock.calls).toEqual([[{ repositoryId: stored?.id }]]);

  await world.projects.updateRepository("shop", "app", { credential: null });
  expect(await world.db.select().from(repositories)).toMatchObject([{ credential: null, credentialKind: "none" }]);
});

test("an unfinished task keeps its repositories and the primary in place", async ({ world }) => {
  const urls = ["app.git", "docs.git"].map((name) => ({ url: world.upstream(name).url }));
  const { id } = await world.add({ name: "shop", repositories: urls });
  await world.workflow.create(id, { title: "Add a cart", skipPlan: true, start: true });
  await expect(world.projects.removeRepository(id, "docs")).rejects.toThrow(/docs cannot be removed.*"Add a cart"/);
  await expect(world.projects.updateRepository(id, "docs", { primary: true })).rejects.toThrow(/app must stay/);

  await world.db.update(tasks).set({ stage: "done" });
  expect((await world.projects.removeRepository(id, "app")).repositories).toMatchObject([
    { name: "docs", primary: true },
  ]);
});

test("a removed repository's mirror stays until the last task that worked in it is deleted", async ({ world }) => {
  const [app, late] = [world.upstream("app.git"), world.upstream("late.git")];
  const { id } = await world.add({ name: "shop", repositories: [{ url: app.url }] });
  const task = await world.workflow.create(id, { title: "Add a cart", skipPlan: true, start: true });
  await world.projects.addRepository(id, { url: late.url });
  await world.projects.removeRepository(id, "late");
  expect(world.mirrors()).toHaveLength(1);

  await world.db.update(tasks).set({ stage: "done" });
  await world.db.update(repositories).set({ credential: "sealed", credentialKind: "token" });
  expect((await world.projects.removeRepository(id, "app")).repositories).toEqual([]);
  expect(await world.db.select().from(repositories)).toMatchObject([{ credential: null, credentialKind: "none" }]);
  expect((await world.projects.addRepository(id, { url: app.url })).repositories).toMatchObject([{ name: "app" }]);
  await dropUnused(world.db, world.git);
  expect(world.mirrors()).toHaveLength(2);

  await world.workflow.remove(task.id);
  await dropUnused(world.db, world.git);
  expect(world.mirrors()).toHaveLength(1);
});

test("deleting a project takes its tasks and mirrors, and leaves upstream", async ({ world }) => {
  const upstream = world.upstream("app.git");
  const { id } = await world.add({ name: "shop", repositories: [{ url: upstream.url }] });
  await world.workflow.create(id, { title: "Add a cart", skipPlan: true, start: true });
  await world.db.update(tasks).set({ stage: "done" });
  await world.projects.addRepository(id, { url: world.upstream("docs.git").url });
  await world.projects.removeRepository(id, "app");
  await world.projects.remove("shop");
  expect([await world.projects.list(), await world.db.select().from(tasks), world.mirrors()]).toEqual([[], [], []]);
  expect(upstream.git("show", "main:README.md")).toBe("app.git");
});
