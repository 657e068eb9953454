import { spawn } from "node:child_process";
import { pipeline, type Readable, type Writable } from "node:stream";

export interface GitOptions {
  input?: string | Buffer | Readable;
  /** Takes standard output, with backpressure, in place of the result. It is ended along with git. */
  output?: Writable;
  env?: Record<string, string>;
  /** `key=value`, for this command only. */
  config?: string[];
  /** Of the result. `latin1` keeps names that are not UTF-8. */
  encoding?: "latin1";
}

export class GitError extends Error {
  constructor(
    command: string,
    /** Null when git was stopped, or never ran. */
    readonly exitCode: number | null,
    readonly stderr: string,
    readonly stdout: string,
  ) {
    super(`git ${command} failed: ${stderr.trim() || `exit status ${exitCode}`}`);
  }
}

const MAX_STDOUT = 256 * 1024 * 1024;
const MAX_STDERR = 16_000;
const TIMEOUT_MS = 30 * 60_000;

/** What the agent or its repository set up must not block or prompt Deskhand's own commands. */
const CONFIG = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.quotePath=false",
  "color.ui=false",
  "commit.gpgSign=false",
  "gc.auto=0",
  "maintenance.auto=false",
];

/** Runs git and returns its standard output, untrimmed. Any exit status but 0 is a `GitError`. */
export async function runGit(folder: string, args: string[], options: GitOptions = {}): Promise<string> {
  const { input, output } = options;
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"));
  const config = [...CONFIG, ...(options.config ?? [])].flatMap((setting) => ["-c", setting]);
  const child = spawn("git", [...config, ...args], {
    cwd: folder,
    env: {
      ...Object.fromEntries(inherited),
      LC_ALL: "C",
      GIT_TERMINAL_PROMPT: "0",
      GIT_EDITOR: "true",
      // Otherwise `git status` takes the index's lock, and a command of the agent's fails.
      GIT_OPTIONAL_LOCKS: "0",
      ...options.env,
    },
  });
  const chunks: Buffer[] = [];
  let size = 0;
  let stderr = "";
  const stop = (why: string) => {
    stderr += `\n${why}`;
    child.kill();
    // Its helpers may still hold the pipes.
    child.stdout.destroy();
    child.stderr.destroy();
  };
  const timer = setTimeout(stop, TIMEOUT_MS, "It timed out.");

  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-MAX_STDERR);
  });
  // Git may exit without reading all of its input. Its status says whether that is a failure.
  child.stdin.on("error", () => {});
  if (input === undefined || typeof input === "string" || Buffer.isBuffer(input)) child.stdin.end(input);
  else pipeline(input, child.stdin, () => {});

  const written = output && new Promise<Error | null>((resolve) => pipeline(child.stdout, output, resolve));
  if (!output) {
    child.stdout.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_STDOUT) stop("Its output is too large.");
      else chunks.push(chunk);
    });
  }
  const code = await new Promise<number | null>((resolve) => {
    child.once("close", resolve).on("error", (error) => {
      stop(error.message);
      resolve(null);
    });
  });
  clearTimeout(timer);
  const unwritten = await written;
  const stdout = Buffer.concat(chunks).toString(options.encoding);
  if (code === 0 && !unwritten && size <= MAX_STDOUT) return stdout;
  throw new GitError(args[0] ?? "", code, stderr + (unwritten?.message ?? ""), stdout);
}

/** For a question that git answers with status 1 for "no": the trimmed output, or null. */
export async function askGit(folder: string, args: string[], options: GitOptions = {}): Promise<string | null> {
  try {
    return (await runGit(folder, args, options)).trim();
  } catch (error) {
    if (error instanceof GitError && error.exitCode === 1) return null;
    throw error;
  }
}
