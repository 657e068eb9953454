import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { NewProject, type NewTask, type Task } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import { test as base } from "vitest";
import type * as z from "zod";
import { createDb } from "../../../base/db/db.ts";
import { type Change, createBus } from "../../../base/events/bus.ts";
import { createTransact } from "../../../base/events/transact.ts";
import { newId } from "../../../base/ids.ts";
import { createLog } from "../../../base/log.ts";
import { readSettings } from "../../../base/settings/settings.ts";
import { createVault } from "../../../base/vault.ts";
import { createTestDatabase } from "../../../host/postgres/testing/database.ts";
import { createGit } from "../../../services/git/create-git.ts";
import { createProviders } from "../../../services/models/providers/providers.ts";
import { repositoriesOf } from "../../../work/projects/queries.ts";
import { SETUP, STARTUP } from "../../../work/projects/scripts.ts";
import { taskRepositories, tasks } from "../../../work/tasks/tables.ts";
import { createScripts } from "../../startup/startup.ts";
import { createProjects } from "../create-projects.ts";

type Files = Record<string, string | Buffer>;

function git(folder: string, ...args: string[]): string {
  const identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.test"];
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null" };
  return execFileSync("git", [...identity, ...args], { cwd: folder, env, encoding: "utf8", stdio: "pipe" }).trim();
}

/** A bare repository, and a colleague who pushes to it. */
function makeUpstream(url: string, files: Files) {
  mkdirSync(url, { recursive: true });
  git(url, "init", "--bare", "--initial-branch=main");
  function push(branch: string, written: Files): void {
    const clone = mkdtempSync(`${url}-clone-`);
    git(clone, "init", `--initial-branch=${branch}`);
    if (git(url, "branch", "--list", branch)) git(clone, "pull", url, branch);
    for (const [path, content] of Object.entries(written)) {
      mkdirSync(dirname(join(clone, path)), { recursive: true });
      writeFileSync(join(clone, path), content);
    }
    git(clone, "add", ".");
    git(clone, "commit", "-m", "Change by hand");
    git(clone, "push", url, branch);
  }
  push("main", files);
  return { url, push, git: (...args: string[]) => git(url, ...args) };
}

async function makeWorld() {
  const folder = mkdtempSync(join(tmpdir(), "deskhand-projects-"));
  const settings = readSettings({ DESKHAND_HOME: join(folder, "home") });
  const database = await createTestDatabase();
  const [db, bus] = [createDb(database.pool), createBus()];
  const shared = { db, bus, transact: createTransact(db, bus), vault: createVault(randomBytes(32)), settings };
  const published: Change[] = [];
  shared.bus.subscribe((change) => published.push(change));
  const mirrors = createGit({
    ...shared,
    jobs: { wake() {} },
    log: createLog("silent"),
    reporter: { notice: async () => {}, tellAgent: async () => {} },
    author: async () => ({ name: "Deskhand", email: "deskhand@example.test" }),
    env: { PATH: process.env.PATH, HOME: folder },
  });
  let number = 0;
  // Tasks are only rows here. The journeys cover them with sandboxes.
  const workflow = {
    async create(projectId: string, { title = "", skipPlan, start }: Omit<NewTask, "waitsFor" | "prompt">) {
      const stage = start ? "implementing" : "backlog";
      const id = newId();
      await db.insert(tasks).values({ id, projectId, number: ++number, title, skipPlan, stage });
      for (const { id: repositoryId, baseBranch, primary } of start ? await repositoriesOf(db, projectId) : []) {
        await db.insert(taskRepositories).values({ taskId: id, repositoryId, baseBranch, primary });
      }
      return { id } as Task;
    },
    async removeAll(projectId: string) {
      await db.delete(tasks).where(eq(tasks.projectId, projectId));
    },
    async remove(id: string) {
      await db.delete(tasks).where(eq(tasks.id, id));
    },
  };
  const startup = createScripts({ ...shared, git: mirrors }, STARTUP);
  const setup = createScripts({ ...shared, git: mirrors }, SETUP);
  const projects = createProjects({
    ...shared,
    git: mirrors,
    providers: createProviders(shared),
    clock: { now: () => new Date() },
    workflow,
    startup,
    setup,
  });
  mkdirSync(join(settings.home, "mirrors"), { recursive: true });
  return {
    git: mirrors,
    ...{ folder, db, projects, startup, setup, workflow, published, shared },
    add: (input: z.input<typeof NewProject>) => projects.create(NewProject.parse(input)),
    upstream: (name: string, files: Files = { "README.md": name }) => makeUpstream(join(folder, name), files),
    mirrors: () => readdirSync(join(settings.home, "mirrors")).filter((name) => name.endsWith(".git")),
    async close() {
      await mirrors.close();
      await database.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export type World = Awaited<ReturnType<typeof makeWorld>>;

export const test = base.extend<{ world: World }>({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  world: async ({}, use) => {
    const world = await makeWorld();
    await use(world);
    await world.close();
  },
});
