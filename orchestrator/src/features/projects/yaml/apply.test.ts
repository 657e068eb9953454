import { expect } from "vitest";
import { files, stores } from "../../../services/files/tables.ts";
import { integrations } from "../../../services/integrations/tables.ts";
import { secrets } from "../../../services/secrets/tables.ts";
import { skills } from "../../../services/skills/tables.ts";
import { projects, repositories as repositoryRows } from "../../../work/projects/tables.ts";
import { tasks } from "../../../work/tasks/tables.ts";
import { test } from "../testing/world.ts";

const YAML = `apiVersion: helix.ml/v1alpha1
kind: Project
metadata:
  name: shop
spec:
  guidelines: Test first.
  startup:
    script: npm ci
  tasks:
    - title: Add a cart
    - title: Add a search
  sandbox:
    variables: {MODE: dev}
  repositories:
    - url: ./app.git
`;

test("a new project records and an older one does not, until a file says otherwise", async ({ world }) => {
  world.upstream("app.git");
  async function recordsAfter(yaml: string) {
    await world.projects.apply({ yaml, dryRun: false, folder: world.folder });
    return (await world.projects.list())[0]?.settings.record;
  }
  expect(await recordsAfter(YAML)).toBe(true);
  await world.db.update(projects).set({ settings: {} });
  expect(await recordsAfter(YAML)).toBe(false);
  expect(await recordsAfter(YAML.replace("  sandbox:\n", "$&    record: true\n"))).toBe(true);
  expect(await recordsAfter(YAML)).toBe(true);
});

test("a dry run makes nothing, an apply makes it all, and a second changes nothing", async ({ world }) => {
  world.upstream("app.git");
  const apply = (dryRun = false) => world.projects.apply({ yaml: YAML, dryRun, folder: world.folder });
  const planned = await apply(true);
  expect([planned.projectId, await world.projects.list(), world.mirrors()]).toEqual([null, [], []]);

  const [first, second] = await Promise.all([apply(), apply()]);
  expect(first).toMatchObject({ created: true, changes: planned.changes, warnings: [] });
  expect(second).toMatchObject({ created: false, changes: [], warnings: [] });
  expect(await world.startup.read("shop")).toMatchObject({ source: "yaml", script: "npm ci" });
  expect(await world.db.select().from(tasks)).toMatchObject([
    { title: "Add a cart", stage: "backlog" },
    { title: "Add a search", stage: "backlog" },
  ]);

  await world.db.delete(tasks);
  expect((await apply()).changes).toEqual([]);
  expect(await world.db.select().from(tasks)).toEqual([]);
});

test("a repository that cannot be reached is named by its line, and nothing is applied", async ({ world }) => {
  for (const name of ["app.git", "docs.git"]) world.upstream(name);
  const apply = (yaml: string) => world.projects.apply({ yaml, dryRun: false, folder: world.folder });
  await apply(YAML);
  const before = await world.projects.show("shop");
  await expect(
    apply(`${YAML.replace("Test first.", "Hurry.")}    - url: ./docs.git\n    - url: ./gone.git`),
  ).rejects.toMatchObject({
    code: "invalid_yaml",
    details: [{ line: 17, key: "spec.repositories[2].url" }],
  });
  expect(await world.projects.show("shop")).toEqual(before);
  expect(world.mirrors()).toHaveLength(1);
});

test("what is not acted on here is warned about, with what is used instead", async ({ world }) => {
  world.upstream("app.git").push("helix-specs", { ".helix/startup.sh": "make\n" });
  await world.add({ name: "shop", repositories: [{ url: world.upstream("docs.git").url }] });
  const yaml = `${YAML}      primary: true\n  agent: {provider: anthropic, model: claude-x}`;
  const { warnings } = await world.projects.apply({ yaml, dryRun: false, folder: world.folder });
  expect(warnings.map(({ key, message }) => `${key}: ${message}`)).toEqual([
    expect.stringMatching(/^spec.repositories: docs .* stays attached/),
    expect.stringMatching(/^spec.startup: .* helix-specs is used instead/),
    expect.stringMatching(/^spec.agent.provider: .*"anthropic".* scripted model is used instead/),
  ]);
  expect((await world.projects.show("shop")).settings).toMatchObject({ provider: null, model: null });
});

test("an export's comment names all that it leaves out", async ({ world }) => {
  const upstream = world.upstream("app.git");
  upstream.push("helix-specs", { ".helix/startup.sh": "make\n" });
  const settings = { variables: [{ name: "KEY", value: "hunter2" }], files: [{ path: ".env", content: "hunter2" }] };
  const { id: projectId } = await world.add({ name: "shop", repositories: [{ url: upstream.url }], settings });
  await world.workflow.create(projectId, { title: "Add a cart", skipPlan: true, start: false });
  const { db } = world;
  await db.update(repositoryRows).set({ credentialKind: "token" });
  await db.insert(secrets).values({ id: "s", projectId, name: "STRIPE", hosts: [], value: "sealed" });
  await db.insert(integrations).values({ id: "i", projectId, name: "tracker", url: "", credential: "sealed" });
  await db.insert(skills).values({ name: "deploy", description: "", instructions: "", projectIds: [projectId] });
  await db.insert(stores).values({ id: projectId, projectId });
  await db.insert(files).values({ id: "f", storeId: projectId, parentId: "", path: "notes.txt", isFile: true });

  expect(
    (await world.projects.exportYaml("shop")).split("\n\napiVersion")[0],
  ).toBe(`# Left out, because they may be secret:
#   the variable KEY
#   the file .env
#   the credential of app
#   the secret STRIPE
#   the integration tracker
# Left out, because they are kept elsewhere:
#   the startup script that runs: .helix/startup.sh on the branch helix-specs
#   the skill deploy
#   1 stored file
#   1 task`);
});

test("an export holds no secret and applies to the same project, whose secrets outlive an apply", async ({ world }) => {
  world.upstream("app.git");
  const secrets = { variables: [{ name: "KEY", value: "hunter2" }], files: [{ path: ".env", content: "hunter2" }] };
  await world.add({ name: "shop", settings: secrets });
  await world.projects.apply({ yaml: YAML, dryRun: false, folder: world.folder });
  const { settings, repositories } = await world.projects.show("shop");
  expect(settings.variables.map(({ name }) => name)).toEqual(["KEY", "MODE"]);

  const yaml = await world.projects.exportYaml("shop");
  expect(yaml).not.toContain("hunter2");
  expect(await world.projects.apply({ yaml, dryRun: false })).toMatchObject({ changes: [], warnings: [] });
  await world.projects.apply({ yaml: yaml.replace("name: shop", "name: copy"), dryRun: false });
  expect(await world.projects.show("copy")).toMatchObject({
    settings: { ...settings, variables: [], files: [] },
    repositories: repositories.map(({ id: _, ...same }) => same),
  });
});

test("the git settings are applied and exported, and a bad pattern is refused by its line", async ({ world }) => {
  const { git } = world.upstream("app.git");
  const apply = (yaml: string) => world.projects.apply({ yaml, dryRun: false, folder: world.folder });
  const withGit = (pattern: string, specs: string) =>
    `${YAML}  git:\n    branch_pattern: ${pattern}\n    continue_branches: [wip/*]\n    specs: ${specs}\n`;
  await apply(withGit("feat/{number}-{slug}", "deskhand"));
  const settings = { branchPattern: "feat/{number}-{slug}", continueBranches: ["wip/*"], specs: "deskhand" };
  expect(await world.projects.show("shop")).toMatchObject({ settings });
  expect((await apply(await world.projects.exportYaml("shop"))).changes).toEqual([]);
  await expect(apply(withGit("feat/{slug}", "deskhand"))).rejects.toMatchObject({
    details: [{ line: 17, key: "spec.git.branch_pattern", message: expect.stringContaining("needs {number}") }],
  });

  await world.startup.save("shop", { script: "npm start\n", seen: null });
  expect(git("branch", "--list", "helix-specs")).toBe("");
  expect((await apply(withGit('"{number}"', "upstream"))).changes).toEqual(["Set git.branch_pattern", "Set git.specs"]);
  expect(git("show", "helix-specs:.helix/startup.sh")).toBe("npm start");
});

test("the second opinion's keys are applied one by one, and an unknown agent is refused", async ({ world }) => {
  world.upstream("app.git");
  const apply = (keys: string) =>
    world.projects.apply({ yaml: `${YAML}  second_opinion: {${keys}}\n`, dryRun: false, folder: world.folder });
  await apply("always: true, agent: claude_code, minutes: 5");
  await apply("minutes: null, instructions: Be strict.");
  const secondOpinion = { always: true, agent: "claude-code", minutes: 30, instructions: "Be strict." };
  expect(await world.projects.show("shop")).toMatchObject({ settings: { secondOpinion } });
  expect((await world.projects.apply({ yaml: await world.projects.exportYaml("shop"), dryRun: true })).changes).toEqual(
    [],
  );
  await expect(apply("agent: hal")).rejects.toThrow('cannot run the agent "hal"');
});
