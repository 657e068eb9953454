import { spawn } from "node:child_process";
import { finished, PassThrough, pipeline, type Readable } from "node:stream";
import { simpleGit } from "simple-git";

export interface RunOptions {
  input?: string | Buffer | undefined;
  /** Undefined unsets one of the defaults. */
  env?: Record<string, string | undefined> | undefined;
  config?: [key: string, value: string][] | undefined;
  signal?: AbortSignal | undefined;
  timeoutMs?: number | undefined;
}

export interface StreamOptions extends Omit<RunOptions, "input"> {
  input?: string | Buffer | Readable | undefined;
}

export interface GitStream {
  /** Read it to its end, or destroy it, which ends git. */
  stdout: Readable;
  /** Rejects with a `GitError` unless git exits with 0. It may be left unawaited. */
  done: Promise<void>;
}

export class GitError extends Error {
  constructor(
    readonly command: string,
    /** Null when git was stopped, or never ran. */
    readonly exitCode: number | null,
    readonly stderr: string,
    readonly stdout = "",
  ) {
    super(`git ${command} failed: ${stderr.trim() || `exit status ${exitCode}`}`);
  }
}

const DEFAULT_TIMEOUT_MS = 10 * 60_000;
const MAX_STDERR = 16_000;

const CONFIG: [string, string][] = [
  ["core.hooksPath", "/dev/null"],
  ["core.attributesFile", "/dev/null"],
  // From 2.43 to 2.45.2 git reads `.gitattributes` from a bare repository's HEAD, where `-diff` would hide a change.
  ["attr.tree", ""],
  ["core.excludesFile", "/dev/null"],
  ["core.quotePath", "false"],
  // By default git leaves loose objects and refs in the page cache.
  ["core.fsync", "committed"],
  ["gc.auto", "0"],
  ["maintenance.auto", "false"],
  ["safe.directory", "*"],
];

/** Nothing of the server user's own set-up, so that results are the same on every machine. */
function environment(extra: RunOptions["env"]): Record<string, string> {
  const all = {
    PATH: process.env.PATH ?? "/usr/bin:/bin",
    LC_ALL: "C",
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_TERMINAL_PROMPT: "0",
    GIT_NO_REPLACE_OBJECTS: "1",
    ...extra,
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}

/** Runs git for a result of modest size. */
export async function runGit(folder: string, args: string[], options: RunOptions = {}): Promise<string> {
  // simple-git leaves standard input open when it has nothing to write.
  if (options.input?.length === 0) return (await collect(streamGit(folder, args, options))).toString();
  const config = [...CONFIG, ...(options.config ?? [])];
  const env = environment(options.env);
  const command = args[0] ?? "";
  let failure: GitError | undefined;
  try {
    return await simpleGit({
      baseDir: folder,
      strict: true,
      config: config.map(([key, value]) => `${key}=${value}`),
      allowConfig: config.map(([key]) => key),
      allowEnvironment: Object.keys(env),
      input: () => options.input,
      ...(options.signal && { abort: options.signal }),
      timeout: { block: options.timeoutMs ?? DEFAULT_TIMEOUT_MS, stdOut: false, stdErr: false },
      // By default it stops reading 50 ms after the exit, and takes a silent failure for success.
      completion: { onClose: true, onExit: false },
      errors(error, { exitCode, stdErr, stdOut }) {
        if (exitCode === 0) return error;
        failure = new GitError(command, exitCode, Buffer.concat(stdErr).toString(), Buffer.concat(stdOut).toString());
        return failure;
      },
    })
      .env(env)
      // It waits a further 50 ms for any command that has printed nothing, which most plumbing does.
      .outputHandler((_command, stdout) => process.nextTick(() => stdout.emit("data", Buffer.alloc(0))))
      .raw(args);
  } catch (error) {
    throw failure ?? new GitError(command, null, error instanceof Error ? error.message : String(error));
  }
}

/** The same git, for what simple-git cannot do: streams with backpressure, and ending ssh along with git. */
export function streamGit(folder: string, args: string[], options: StreamOptions = {}): GitStream {
  const { input, signal, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  const config = [...CONFIG, ...(options.config ?? [])];
  const env = environment({ ...options.env, GIT_CONFIG_COUNT: String(config.length) });
  for (const [index, [key, value]] of config.entries()) {
    env[`GIT_CONFIG_KEY_${index}`] = key;
    env[`GIT_CONFIG_VALUE_${index}`] = value;
  }
  // A session of its own has no terminal for ssh to prompt on.
  const child = spawn("git", args, { cwd: folder, env, detached: true });
  let stderr = "";
  let ended = false;
  const stop = (why: string) => {
    if (ended || child.pid === undefined) return;
    stderr += `\n${why}`;
    try {
      process.kill(-child.pid, "SIGTERM");
    } catch {
      // It ended by itself in the meantime.
    }
    child.stdout.destroy();
  };
  const abort = () => stop("It was cancelled.");
  const timer = setTimeout(stop, timeoutMs, "It timed out.");
  signal?.addEventListener("abort", abort);
  if (signal?.aborted) abort();

  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-MAX_STDERR);
  });
  // Node discards the output of a child that exits before anything reads it, so it is piped at once.
  const stdout = new PassThrough();
  pipeline(child.stdout, stdout, (error) => error && abort());
  stdout.on("error", () => {});
  // Git may exit without reading all of its input. Its status says whether that is a failure.
  child.stdin.on("error", () => {});
  if (input === undefined || typeof input === "string" || Buffer.isBuffer(input)) child.stdin.end(input);
  else pipeline(input, child.stdin, () => {});

  const done = new Promise<void>((resolve, reject) => {
    const finish = (code: number | null) => {
      ended = true;
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
      if (code === 0) resolve();
      else reject(new GitError(args[0] ?? "", code, stderr));
    };
    child.once("close", finish);
    child.once("error", (error) => {
      stderr += error.message;
      finish(null);
    });
  });
  done.catch(() => {});
  return { stdout, done };
}

/** A stream's whole output. A `GitError` carries what came before the failure. */
export async function collect({ stdout, done }: GitStream): Promise<Buffer> {
  const chunks: Buffer[] = [];
  stdout.on("data", (chunk: Buffer) => chunks.push(chunk));
  await new Promise((resolve) => finished(stdout, resolve));
  try {
    await done;
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new GitError(error.command, error.exitCode, error.stderr, Buffer.concat(chunks).toString());
  }
  return Buffer.concat(chunks);
}
