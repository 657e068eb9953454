import { execFile } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { checkpointPaths, encodeCheckpointFrame, type Manifest, type SavedFile } from "@deskhand/protocol/link";
import { eq } from "drizzle-orm";
import { createDb } from "../../../base/db/db.ts";
import { type Change, createBus } from "../../../base/events/bus.ts";
import { createTransact } from "../../../base/events/transact.ts";
import { newId } from "../../../base/ids.ts";
import { createLog } from "../../../base/log.ts";
import type { Caller, OutwardHandler } from "../../../base/outward.ts";
import { readSettings } from "../../../base/settings/settings.ts";
import { createVault } from "../../../base/vault.ts";
import { createOutwardServers } from "../../../engine/links/outward-streams.ts";
import { createTestDatabase } from "../../../host/postgres/testing/database.ts";
import { openRoster } from "../../../work/people/roster.ts";
import { repositoriesOf } from "../../../work/projects/queries.ts";
import { projects, repositories } from "../../../work/projects/tables.ts";
import { sandboxes } from "../../../work/sandboxes/tables.ts";
import { type TaskRow, taskRepositories, tasks } from "../../../work/tasks/tables.ts";
import { createGit } from "../../git/create-git.ts";
import { openStorage } from "../../storage/storage.ts";
import { createCheckpoints } from "../checkpoints.ts";

export const author = { name: "Ada", email: "ada@example.test" };

/** Runs a script that stops at its first failure, with none of this machine's git settings. */
export async function shell(cwd: string, script: string, home = cwd): Promise<string> {
  const identity = ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, author.name],
    [`GIT_${role}_EMAIL`, author.email],
  ]);
  const env = { PATH: process.env.PATH, HOME: home, GIT_EDITOR: "true", ...Object.fromEntries(identity) };
  const { stdout } = await promisify(execFile)("bash", ["-ec", script], { cwd, env, maxBuffer: 1e8 });
  return stdout.trimEnd();
}

/** Real Postgres, mirrors and checkpoints, with the services that a sandbox reaches on loopback ports. */
export async function createWorld({
  maxStoreBytes,
  env: more,
}: {
  maxStoreBytes?: number;
  env?: NodeJS.ProcessEnv;
} = {}) {
  const folder = await mkdtemp(join(tmpdir(), "deskhand review-"));
  const database = await createTestDatabase();
  const db = createDb(database.pool);
  const bus = createBus();
  const log = createLog("warn");
  const settings = readSettings({ DESKHAND_HOME: join(folder, "data"), ...more });
  const { shelves } = await openStorage(settings, newId());
  const published: Change[] = [];
  bus.subscribe((change) => published.push(change));
  const notices: { taskId: string; text: string }[] = [];
  const reporter = {
    notice: async (taskId: string, _level: string, text: string) => void notices.push({ taskId, text }),
    tellAgent: async () => {},
  };
  const vault = createVault(randomBytes(32));
  const env = { PATH: process.env.PATH, HOME: folder };
  const git = createGit({
    db,
    bus,
    log,
    jobs: { wake() {} },
    vault,
    settings,
    reporter,
    env,
    author: async () => author,
  });
  await git.start();
  const checkpoints = createCheckpoints({
    db,
    bus,
    log,
    settings,
    git,
    shelves,
    ...(maxStoreBytes && { maxStoreBytes }),
  });
  const closers: (() => void)[] = [];

  async function serve(handler: OutwardHandler, caller: Caller): Promise<string> {
    const outward = createOutwardServers({ git: handler, store: handler, model: handler, web: handler }, log);
    const server = createServer({ noDelay: true }, (socket: Socket) => {
      closers.push(() => socket.destroy());
      outward("store", caller, socket);
    });
    closers.push(() => server.close());
    await once(server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  async function newFolder(): Promise<string> {
    const path = join(folder, newId());
    await mkdir(path);
    return path;
  }

  /** Each script makes a repository's first commit, or with an empty one, leaves it with none. */
  async function addProject(scripts: Record<string, string>) {
    const id = newId();
    await db.insert(projects).values({ id, name: id });
    const upstreams = await newFolder();
    const upstream = (name: string) => join(upstreams, `${name}.git`);
    const outside = (name: string, script: string) => shell(join(upstreams, name), script, folder);
    const attached = [];
    for (const [name, script] of Object.entries(scripts)) {
      await shell(upstreams, `git init -qb main --bare ${name}.git; git init -qb main ${name}`);
      await outside(name, `git remote add origin '${upstream(name)}'`);
      if (script) await outside(name, `${script}\ngit add -A; git commit -qm Start; git push -q origin main`);
      const row = { id: newId(), projectId: id, name, primary: attached.length === 0, baseBranch: "main" };
      const { url } = await git.attach({ ...row, url: upstream(name) });
      attached.push(
        ...(await db
          .insert(repositories)
          .values({ ...row, url })
          .returning()),
      );
    }
    let number = 0;

    return {
      id,
      repositories: attached,
      upstream: (name: string, script: string) => shell(upstream(name), script, folder),
      /** In someone else's clone. The mirror sees what it pushes. */
      async outside(name: string, script: string) {
        const output = await outside(name, script);
        await git.refresh(id);
        return output;
      },
      /** The same, and the mirror has yet to see it. */
      unseen: outside,
      /** As the project's settings would. */
      async setBase(name: string, baseBranch: string) {
        const [repository] = (await repositoriesOf(db, id)).filter((each) => each.name === name);
        if (!repository) throw new Error(`There is no repository ${name}`);
        await git.verify(repository, { baseBranch });
        await db.update(repositories).set({ baseBranch }).where(eq(repositories.id, repository.id));
      },
      async addTask(values: Partial<TaskRow> = {}) {
        const taskId = newId();
        const branch = `feature/00000${++number}-work`;
        const planFolder = `design/tasks/00000${number}_work`;
        const row = { id: taskId, projectId: id, number, title: "Do the work", skipPlan: false, branch, planFolder };
        await db.insert(tasks).values({ ...row, stage: "code_review", ...values });
        await db.insert(sandboxes).values({ taskId });
        for (const { id: repositoryId, baseBranch, primary } of values.stage === "backlog"
          ? []
          : await repositoriesOf(db, id)) {
          await db.insert(taskRepositories).values({ taskId, repositoryId, baseBranch, primary });
        }
        const caller = { taskId, projectId: id, epoch: 0 };
        const [gitUrl, storeUrl] = [await serve(git.outward, caller), await serve(checkpoints.outward, caller)];
        const clones = await newFolder();
        return {
          ...row,
          gitUrl,
          storeUrl,
          /** In the agent's clone, on the working branch. */
          work: (name: string, script: string) =>
            shell(
              clones,
              `[ -d ${name} ] || { git clone -q ${gitUrl}/${name}.git ${name}; git -C ${name} checkout -qB ${branch}; }
               cd ${name}; ${script}`,
            ),
          put: (manifest: unknown, chunks: (string | Buffer)[] = []) =>
            fetch(storeUrl + checkpointPaths.latest, {
              method: "PUT",
              body: new Uint8Array(framesOf(manifest, chunks)),
            }),
        };
      },
    };
  }

  return {
    ...{ folder, db, bus, log, git, checkpoints, shelves, reporter, notices, published, settings },
    transact: createTransact(db, bus),
    roster: await openRoster(db, bus),
    links: { get: () => undefined },
    addProject,
    newFolder,
    async close() {
      for (const close of closers) close();
      await git.close();
      await database.close();
      await rm(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

export type World = Awaited<ReturnType<typeof createWorld>>;
export type TestProject = Awaited<ReturnType<World["addProject"]>>;
export type TestTask = Awaited<ReturnType<TestProject["addTask"]>>;

export const hashOf = (data: string | Buffer): string => createHash("sha256").update(data).digest("hex");

export function framesOf(manifest: unknown, chunks: (string | Buffer)[]): Buffer {
  return Buffer.concat([
    ...chunks.map((chunk) => encodeCheckpointFrame({ kind: "chunk", data: Buffer.from(chunk) })),
    encodeCheckpointFrame({ kind: "manifest", data: Buffer.from(JSON.stringify(manifest)) }),
  ]);
}

export function savedFile(path: string, text: string | Buffer): SavedFile {
  return { kind: "file", path, mode: 0o644, content: { size: Buffer.byteLength(text), chunks: [hashOf(text)] } };
}

export function manifestOf(parts: Partial<Manifest>): Manifest {
  return { version: 1, repositories: [], plan: null, files: [], omitted: [], ...parts };
}

export function savedRepository(
  name: string,
  parts: Partial<Manifest["repositories"][number]>,
): Manifest["repositories"][number] {
  const empty = { refs: [], bases: [], staged: [], intended: [], files: [], deleted: [], gitFiles: [] };
  return { path: `repos/${name}`, name, head: null, branch: null, pushed: null, pack: null, ...empty, ...parts };
}
