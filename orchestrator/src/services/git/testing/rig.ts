import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmod, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { type Credential, defaultProjectSettings } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import { type Change, createBus } from "../../../base/events/bus.ts";
import { newId } from "../../../base/ids.ts";
import type { Jobs } from "../../../base/jobs/jobs.ts";
import { runJobs } from "../../../base/jobs/testing/run.ts";
import { createLog } from "../../../base/log.ts";
import { createVault } from "../../../base/vault.ts";
import { projects, type RepositoryRow, repositories } from "../../../work/projects/tables.ts";
import { sandboxes } from "../../../work/sandboxes/tables.ts";
import { namesOf } from "../../../work/tasks/naming.ts";
import { taskRepositories, tasks } from "../../../work/tasks/tables.ts";
import { parseRepositoryUrl, upstreamRef } from "../context/git.ts";
import { createGit } from "../create-git.ts";
import { startHttpHost } from "./http-host.ts";
import { makeUpstream, plainGit } from "./upstream.ts";

export type Rig = Awaited<ReturnType<typeof createRig>>;

/** The git concept with one project, in a folder of its own, and stand-ins for the sandboxes that call it. */
export async function createRig(db: Db) {
  const folder = await mkdtemp(join(tmpdir(), "deskhand-git-"));
  await chmod(folder, 0o755);
  // The space and the percent sign are there to catch bad quoting.
  const home = join(folder, "data 100%");
  const userHome = join(folder, "user");
  await Promise.all([mkdir(home), mkdir(userHome)]);
  const cleanups: (() => Promise<unknown>)[] = [];
  const vault = createVault(randomBytes(32));
  const bus = createBus();
  const changes: Change[] = [];
  bus.subscribe((change) => changes.push(change));
  const said: { taskId: string; to: "agent" | "person"; text: string; key: string | undefined }[] = [];
  const say = async (entry: (typeof said)[number]) => {
    if (!said.some(({ taskId, key }) => key && key === entry.key && taskId === entry.taskId)) said.push(entry);
  };
  /** What the server around git would say. Change it as the test runs. */
  const around = { isTeam: false, forgeToken: undefined as string | undefined };
  /** They run only after a restart, since few tests need them. */
  let jobs: Jobs | undefined;
  const launch = ({ privateHosts = [] as string[], fetchSeconds = 3600, retryDelaysMs = [10, 10] } = {}) =>
    createGit({
      db,
      bus,
      vault,
      jobs: { wake: (job) => jobs?.wake(job) },
      log: createLog("warn"),
      settings: { home, fetchSeconds, privateHosts, proxy: { http: undefined, https: undefined, none: undefined } },
      reporter: {
        notice: (taskId, _level, text, key) => say({ taskId, to: "person", text, key }),
        tellAgent: (taskId, text, key) => say({ taskId, to: "agent", text, key }),
      },
      author: async () => ({ name: "Deskhand Test", email: "test@example.com" }),
      env: { HOME: userHome, GIT_CONFIG_NOSYSTEM: "1" },
      retryDelaysMs,
      isTeam: () => around.isTeam,
      credentialFor: () => (around.forgeToken ? { kind: "token", token: around.forgeToken } : undefined),
    });
  let git = launch();
  await git.start();
  const projectId = newId();
  await db.insert(projects).values({ id: projectId, name: projectId });
  let attached = 0;
  let numbered = 0;

  const sealed = (credential?: Credential) => (credential ? vault.seal(JSON.stringify(credential)) : null);
  async function reload({ id }: Pick<RepositoryRow, "id">): Promise<RepositoryRow> {
    const [row] = await db.select().from(repositories).where(eq(repositories.id, id));
    if (!row) throw new Error("The repository is gone");
    return row;
  }

  /** With `continued`, the task takes over that branch, as the mirror has it. */
  async function addTask(continued?: { repository: RepositoryRow; branch: string }) {
    const id = newId();
    const number = ++numbered;
    const naming = {
      pattern: defaultProjectSettings.branchPattern,
      mark: null,
      branches: await git.branchesOf(projectId),
    };
    const { branch, planFolder } = { ...namesOf(number, "Work", naming), ...continued };
    await db.insert(tasks).values({
      id,
      projectId,
      number,
      title: "Work",
      stage: "implementing",
      skipPlan: false,
      branch,
      planFolder,
    });
    if (continued) {
      const { id: repositoryId, baseBranch, primary } = continued.repository;
      const continuedFrom = await git.resolve(continued.repository, upstreamRef(branch));
      await db.insert(taskRepositories).values({ taskId: id, repositoryId, baseBranch, primary, continuedFrom });
    }
    await db.insert(sandboxes).values({ taskId: id });
    const server = createServer((request, response) => {
      void git.outward.request({ taskId: id, projectId, epoch: 0 }, request, response);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    cleanups.push(async () => server.close().closeAllConnections());
    const gitUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const pushes = async () => (await git.pushesOf([id])).get(id) ?? [];
    return {
      id,
      branch,
      planFolder,
      gitUrl,
      pushes,
      states: async () => (await pushes()).map(({ state }) => state),
      heard: (to: "agent" | "person") =>
        said.filter((entry) => entry.taskId === id && entry.to === to).map(({ text }) => text),
      /** A plain clone through the service, on `on`, which is made an orphan when it is missing. */
      async clone(name: string, on = branch) {
        const path = await mkdtemp(join(folder, "clone-"));
        await plainGit(path, ["clone", `${gitUrl}/${name}.git`, "."]);
        await plainGit(path, ["switch", on]).catch(() => plainGit(path, ["switch", "--orphan", on]));
        return workIn(path);
      },
    };
  }

  return {
    folder,
    home,
    userHome,
    projectId,
    changes,
    cleanups,
    around,
    reload,
    addTask,
    get git() {
      return git;
    },
    upstream: (name: string, options?: Parameters<typeof makeUpstream>[1]) =>
      makeUpstream(join(folder, "hosted", name), options),
    async httpHost(options?: Parameters<typeof startHttpHost>[1]) {
      const host = await startHttpHost(join(folder, "hosted"), options);
      cleanups.push(host.close);
      return host;
    },
    async attach(
      url: string,
      options: { credential?: Credential; baseBranch?: string; trusted?: boolean } = {},
    ): Promise<RepositoryRow> {
      const id = newId();
      const found = await git.attach({ id, url, ...options });
      const { name, credential = options.credential } = parseRepositoryUrl(url);
      await db.insert(repositories).values({
        id,
        projectId,
        name,
        ...found,
        trusted: options.trusted,
        primary: attached++ === 0,
        credential: sealed(credential),
      });
      return reload({ id });
    },
    async replaceCredential({ id }: RepositoryRow, credential: Credential) {
      await db
        .update(repositories)
        .set({ credential: sealed(credential) })
        .where(eq(repositories.id, id));
      await git.retryPushes({ repositoryId: id });
    },
    /** Stops the orchestrator's git, runs `meanwhile`, and starts another on the same data. */
    async restart(options: Parameters<typeof launch>[0] = {}, meanwhile?: () => Promise<unknown>) {
      await jobs?.close();
      await git.close();
      await meanwhile?.();
      git = launch(options);
      await git.start();
      jobs = await runJobs({ db, bus }, ...git.jobs);
    },
    async close() {
      await jobs?.close();
      await git.close();
      for (const cleanup of cleanups) await cleanup();
      await db.delete(projects).where(eq(projects.id, projectId));
      await rm(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** Someone at work in a checkout. */
export function workIn(path: string, home?: string) {
  const git = async (...args: string[]) => (await plainGit(path, args, home ? { home } : {})).trim();
  const write = async (files: Record<string, string | Buffer>) => {
    for (const [file, content] of Object.entries(files)) {
      await mkdir(dirname(join(path, file)), { recursive: true });
      await writeFile(join(path, file), content);
    }
  };
  return {
    path,
    git,
    write,
    async commit(files: Record<string, string | Buffer>, ...flags: string[]) {
      await write(files);
      await git("add", "--all");
      await git("commit", "--message", `Change ${Object.keys(files)[0]}`, ...flags);
      return git("rev-parse", "HEAD");
    },
  };
}
