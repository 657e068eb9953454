import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chown, copyFile, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect } from "@playwright/test";
import { isRoot } from "../../orchestrator/src/host/programs/command.ts";
import { serveLoopback } from "../../orchestrator/src/services/web/testing/loopback.ts";
import { ensurePackage } from "./conda.ts";
import { test as base } from "./fixtures.ts";

const VERSION = "1.25";
const PASSWORD = "a-test-password";
const NOBODY = 65_534;

const configOf = (folder: string, port: number, user: string) => `RUN_USER = ${user}
WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[oauth2]
ENABLED = false
[api]
MAX_RESPONSE_ITEMS = 2
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`;

export type Gitea = Awaited<ReturnType<typeof startGitea>>;

/** A real Gitea on loopback with these people, none an administrator. Its pages hold two items, so that all lists page. */
export async function startGitea<Name extends string>(names: Name[]) {
  const folder = await mkdtemp(join(tmpdir(), "deskhand-gitea-"));
  // Gitea refuses to run as root, and another user may not be able to reach the cache.
  const program = join(folder, "gitea");
  await copyFile(join(await ensurePackage("gitea", VERSION, { more: ["--no-deps"] }), "gitea"), program);
  const { port, url, close } = await serveLoopback(() => {});
  await close();
  const user = isRoot() ? "nobody" : userInfo().username;
  const config = join(folder, "app.ini");
  await writeFile(config, configOf(folder, port, user));
  if (isRoot()) for (const path of [folder, config]) await chown(path, NOBODY, NOBODY);
  const options = {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder, USER: user },
    ...(isRoot() && { uid: NOBODY, gid: NOBODY }),
  };
  const gitea = (...args: string[]) => promisify(execFile)(program, ["--config", config, ...args], options);
  let child: ChildProcess | undefined;

  async function stop(): Promise<void> {
    if (child?.exitCode === null && child.kill("SIGKILL")) await once(child, "exit");
    await rm(folder, { recursive: true, force: true, maxRetries: 10 });
  }

  /** Calls the API with someone's password. */
  async function call(name: string, method: string, route: string, body?: object) {
    const response = await fetch(`${url}/api/v1/${route}`, {
      method,
      headers: { authorization: `Basic ${btoa(`${name}:${PASSWORD}`)}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${route} answered ${response.status}: ${text}`);
    return text ? JSON.parse(text) : null;
  }

  try {
    let output = "";
    child = spawn(program, ["--config", config, "web"], { ...options, stdio: ["ignore", "pipe", "pipe"] });
    for (const stream of [child.stdout, child.stderr]) {
      stream?.on("data", (chunk) => {
        output += chunk;
      });
    }
    const answers = async () => ((await fetch(`${url}/api/v1/version`).catch(() => null))?.ok ? "answers" : output);
    await expect.poll(answers, { timeout: 180_000, intervals: [200] }).toBe("answers");
    const account = (name: string) => ({ username: name, email: `${name}@example.com`, password: PASSWORD });
    const flags = Object.entries(account("boss")).map(([key, value]) => `--${key}=${value}`);
    await gitea("admin", "user", "create", "--admin", "--must-change-password=false", ...flags);
    for (const name of names)
      await call("boss", "POST", "admin/users", { ...account(name), must_change_password: false });
  } catch (error) {
    await stop();
    throw error;
  }

  let tokens = 0;
  return {
    url,
    name: `127.0.0.1:${port}`,
    stop,
    as: (name: Name) => (method: string, route: string, body?: object) => call(name, method, route, body),
    /** By default with just the scopes that the manual asks for. */
    token: async (name: Name, scopes = ["write:repository", "read:issue", "read:user"]): Promise<string> =>
      (await call(name, "POST", `users/${name}/tokens`, { name: `token-${++tokens}`, scopes })).sha1,
  };
}

export const test = base.extend<{ gitea: Gitea }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  async gitea({}, use) {
    const gitea = await startGitea<string>(["olga", "walt", "rita"]);
    await use(gitea);
    await gitea.stop();
  },
});

/** Plays a runner of Gitea Actions: takes the next job of a repository, and fails it with this log. */
export async function failNextJob(url: string, registration: string, lines: string[]): Promise<void> {
  let headers = {};
  async function call(name: string, body: object) {
    const response = await fetch(`${url}/api/actions/runner.v1.RunnerService/${name}`, {
      method: "POST",
      headers: { ...headers, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${name} answered ${response.status}: ${text}`);
    return JSON.parse(text);
  }
  const { runner } = await call("Register", { name: "test", token: registration, version: "1", labels: ["test"] });
  headers = { "x-runner-uuid": runner.uuid, "x-runner-token": runner.token };
  let id: string | undefined;
  await expect(async () => {
    id = (await call("FetchTask", {})).task?.id;
    expect(id).toBeDefined();
  }).toPass({ timeout: 90_000, intervals: [200] });
  const time = new Date().toISOString();
  await call("UpdateLog", { taskId: id, index: 0, rows: lines.map((content) => ({ time, content })), noMore: true });
  await call("UpdateTask", { state: { id, result: "RESULT_FAILURE", startedAt: time, stoppedAt: time } });
}
