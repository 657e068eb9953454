import { spawn } from "node:child_process";
import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";

/** A program and its arguments. It never passes through a shell. */
export type Command = readonly [string, ...string[]];

export const SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
const TOOL_VARIABLES =
  /^(HOME|USER|TMPDIR|APT_CONFIG|CONDARC|MAMBARC|NODE_EXTRA_CA_CERTS|NPM_TOKEN|SSH_AUTH_SOCK|\w+_PROXY|\w+_CA_BUNDLE|(SSL|XDG|CONDA|MAMBA|DOCKER|NPM_CONFIG)_\w+)$/i;
const KEPT_OUTPUT = 64 * 1024;

export const isRoot = (): boolean => process.getuid?.() === 0;

const searchPath = (): string => [process.env.PATH, SYSTEM_PATH].filter(Boolean).join(delimiter);

/** What package tools need to find their mirrors, proxies and certificates, and nothing else. */
export function toolEnvironment(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => TOOL_VARIABLES.test(name));
  // Apt reads these only in small letters, and refuses a proxy with no scheme.
  const forApt = kept
    .filter(([name, value]) => name === "NO_PROXY" || (/^HTTPS?_PROXY$/.test(name) && value?.includes("://")))
    .map(([name, value]) => [name.toLowerCase(), value]);
  return { ...Object.fromEntries([...forApt, ...kept]), PATH: searchPath(), LC_ALL: "C" };
}

export function findProgram(name: string): string | undefined {
  return searchPath()
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

export function lastLines(text: string, count: number): string {
  return text.trimEnd().split("\n").slice(-count).join("\n");
}

interface RunOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Called with all that the program prints. */
  onOutput?: (text: string) => void;
}

/** Runs a command to its end and returns what it printed. A failure carries the end of its output. */
export function run([program, ...args]: Command, options: RunOptions = {}): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      cwd: options.cwd,
      env: options.env ?? toolEnvironment(),
      timeout: options.timeoutMs,
      signal: options.signal,
      stdio: ["ignore", "pipe", "pipe"],
    });
    let output = "";
    let errors = "";
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-KEPT_OUTPUT);
      options.onOutput?.(text);
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      errors = (errors + text).slice(-KEPT_OUTPUT);
      options.onOutput?.(text);
    });
    child.on("error", reject);
    child.on("close", (code, signal) => {
      if (code === 0) resolve(output);
      else reject(new Error(`${program} failed (${signal ?? `status ${code}`}): ${lastLines(errors || output, 12)}`));
    });
  });
}
