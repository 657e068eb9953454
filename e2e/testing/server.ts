import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import {
  API_PREFIX,
  accessApi,
  type Client,
  createClient,
  failureOf,
  type NewTask,
  type ProjectSettings,
  projectApi,
  taskApi,
} from "@deskhand/protocol";
import { expect, type Page } from "@playwright/test";
import { readSettings } from "../../orchestrator/src/base/settings/settings.ts";
import { createDockerRuntime } from "../../orchestrator/src/host/runtime/docker/docker-runtime.ts";
import { ensureEngine } from "../../orchestrator/src/host/setup/engine.ts";
import type { ApiDocument } from "./api-breaks.ts";
import { TestTask } from "./task.ts";
import { makeUpstream, type Upstream } from "./upstream.ts";

export const BIN = join(import.meta.dirname, "../../bin/deskhand.js");

/** All that a test server gets of this machine's environment: how to find programs, the engine and the registries. */
const INHERITED = [
  "PATH",
  "HOME",
  "DESKHAND_CACHE",
  "DOCKER_HOST",
  "NODE_EXTRA_CA_CERTS",
  "SSL_CERT_FILE",
  "HTTP_PROXY",
  "HTTPS_PROXY",
  "NO_PROXY",
];

export interface CliResult {
  code: number;
  stdout: string;
  stderr: string;
}

/** A real server in a data folder of its own, driven as a user would. */
export class TestServer {
  readonly folder = mkdtempSync(join(tmpdir(), "deskhand-test-"));
  readonly env: Record<string, string>;
  /** Everything that the server has printed. */
  output = "";
  url = "";
  token = "";
  api: Client = createClient();
  private child: ChildProcess | undefined;
  private made = 0;

  constructor(
    env: Record<string, string> = {},
    /** The `deskhand` command. Change it between two starts to upgrade in place. */
    public bin = BIN,
  ) {
    const inherited = INHERITED.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : []));
    const own = {
      DESKHAND_HOME: join(this.folder, "home"),
      DESKHAND_PORT: "0",
      DESKHAND_SPARES: "0",
      DESKHAND_LOG_LEVEL: "info",
      DESKHAND_MIN_FREE_MB: "100",
    };
    this.env = { ...Object.fromEntries(inherited), ...own, ...env };
  }

  get home(): string {
    return this.env.DESKHAND_HOME ?? "";
  }

  get pid(): number {
    return this.child?.pid ?? 0;
  }

  /** Starts the server, or starts it again on the same port. */
  async start(): Promise<this> {
    const child = spawn(process.execPath, [this.bin, "serve"], { env: this.env, stdio: ["ignore", "pipe", "pipe"] });
    this.child = child;
    const from = this.output.length;
    await new Promise<void>((resolve, reject) => {
      for (const stream of [child.stdout, child.stderr]) {
        stream.on("data", (chunk) => {
          this.output += chunk;
          if (this.output.includes("/sign-in?code=", from)) resolve();
        });
      }
      child.once("close", () => reject(new Error(`The server did not start:\n${this.output.slice(from)}`)));
    });
    this.url = JSON.parse(readFileSync(join(this.home, "server.json"), "utf8")).url;
    this.token = readFileSync(join(this.home, "token"), "utf8").trim();
    this.env.DESKHAND_PORT = new URL(this.url).port;
    this.api = createClient({ url: this.url, token: this.token });
    return this;
  }

  /** Resolves with the exit status. */
  async stop(signal: NodeJS.Signals = "SIGINT"): Promise<number | null> {
    const { child } = this;
    if (!child || child.exitCode !== null || child.signalCode !== null) return child?.exitCode ?? null;
    child.kill(signal);
    return (await once(child, "exit"))[0];
  }

  /** Ends the server and all that it made. */
  async dispose(): Promise<void> {
    await this.removeSandboxes();
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** Stops the server first, or it would make them again. */
  async removeSandboxes(): Promise<void> {
    // A killed server leaves its Postgres running; the next one adopts it, and stops it.
    if (this.child?.signalCode) await this.start().catch(() => {});
    await this.stop();
    if (this.installationId) {
      await this.withEngine(async (engine) => {
        const profile = { name: "strict", reason: null } as const;
        const runtime = createDockerRuntime({ engine, installationId: this.installationId, image: "", profile });
        await Promise.all((await runtime.list()).map(({ id }) => runtime.remove(id)));
      });
    }
  }

  get installationId(): string {
    try {
      return readFileSync(join(this.home, "installation-id"), "utf8").trim();
    } catch {
      return "";
    }
  }

  /** Never throws: look at `code`. */
  cli(
    args: string[],
    options: { input?: string | Buffer; env?: Record<string, string>; cwd?: string } = {},
  ): Promise<CliResult> {
    return new Promise((resolve) => {
      const settings = { env: { ...this.env, ...options.env }, cwd: options.cwd, maxBuffer: 2 ** 28 };
      const child = execFile(process.execPath, [this.bin, ...args], settings, (error, stdout, stderr) =>
        resolve({ code: error ? Number(error.code ?? 1) : 0, stdout, stderr }),
      );
      child.stdin?.on("error", () => {}).end(options.input);
    });
  }

  /** Runs a command with `--json`, and throws if it fails. */
  async json(...args: string[]) {
    const { code, stdout, stderr } = await this.cli([...args, "--json"]);
    if (code !== 0) throw new Error(`deskhand ${args.join(" ")} exited with ${code}: ${stderr}`);
    return JSON.parse(stdout);
  }

  /** Runs the `docker` command against this server's engine. */
  async docker(...args: string[]): Promise<string> {
    return (await this.runDocker(args)).stdout.trim();
  }

  async dockerLogs(container: string): Promise<string> {
    const { stdout, stderr } = await this.runDocker(["logs", "--tail", "30", container]).catch((error) => error);
    return `${stdout}${stderr}`;
  }

  private runDocker(args: string[]): Promise<{ stdout: string; stderr: string }> {
    return this.withEngine(({ host }) => {
      const env = { PATH: this.env.PATH, HOME: this.env.HOME, DOCKER_HOST: host };
      return promisify(execFile)("docker", args, { env, maxBuffer: 2 ** 28 });
    });
  }

  private async withEngine<T>(
    work: (engine: Awaited<ReturnType<typeof ensureEngine>>["engine"]) => Promise<T>,
  ): Promise<T> {
    const { engine, release } = await ensureEngine({ ...readSettings(this.env), report: () => {} });
    return work(engine).finally(release);
  }

  /** Waits for a warm spare of the project that no task has taken, and returns its container's id. */
  async spare(projectId: string): Promise<string> {
    let container = "";
    await expect(async () => {
      const warmed = new RegExp(`"projectId":"${projectId}","sandboxId":"([\\w-]+)","msg":"A spare is warm"`, "g");
      const id = [...this.output.matchAll(warmed)].at(-1)?.[1];
      expect(this.output).not.toContain(`"sandboxId":"${id}","msg":"A spare has left the pool"`);
      container = await this.docker("ps", "--quiet", "--no-trunc", "--filter", `label=deskhand.sandbox=${id}`);
      expect(container).not.toBe("");
    }).toPass({ timeout: 300_000 });
    return container;
  }

  /** The OpenAPI document that the server gives. */
  async describeApi(): Promise<ApiDocument> {
    const headers = { authorization: `Bearer ${this.token}` };
    const response = await fetch(`${this.url}${API_PREFIX}/openapi.json`, { headers });
    if (!response.ok) throw await failureOf(response);
    return response.json();
  }

  async signIn(page: Page): Promise<void> {
    await page.goto((await this.api.call(accessApi.link, {})).url);
  }

  /** A bare repository with these files on `main`. */
  upstream(files: Record<string, string> = { "README.md": "# Shop\n" }): Upstream {
    return makeUpstream(join(this.folder, `upstream-${++this.made}`, "shop.git"), files);
  }

  async addProject(options: { name?: string; upstream?: Upstream; settings?: Partial<ProjectSettings> } = {}) {
    const { upstream = this.upstream(), settings } = options;
    const body = {
      name: options.name ?? `shop-${++this.made}`,
      repositories: [{ url: upstream.path }],
      settings: { provider: "scripted", ...settings },
    };
    return { ...(await this.api.call(projectApi.create, { body })), upstream };
  }

  /** Starts a task with no plan; by default in a new project. */
  async startTask(
    prompt: string,
    options: Partial<NewTask> & { project?: { id: string; upstream: Upstream } } = {},
  ): Promise<TestTask> {
    const { project = await this.addProject(), ...rest } = options;
    const task = await this.api.call(taskApi.create, {
      project: project.id,
      body: { prompt, skipPlan: true, ...rest },
    });
    return new TestTask(this, task, project.upstream);
  }
}
