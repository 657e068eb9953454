import { spawn } from "node:child_process";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { plainLines } from "../orchestrator/src/host/progress/display.js";

export const root = fileURLToPath(new URL("..", import.meta.url));

const SIGNALS = /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"]);

/** Ends the script with a status, when whatever failed has already said why. */
export class Exit extends Error {
  /** @param {number} status */
  constructor(status) {
    super(`Exited with status ${status}`);
    this.status = status;
  }
}

/**
 * Runs a program in the checkout, passing on signals, and returns its exit status. If it was told to stop, so are we.
 * @param {[string, ...string[]]} command
 * @param {{ env?: NodeJS.ProcessEnv, asProgress?: boolean, onOutput?: (text: string) => void }} [options]
 *   `asProgress` keeps standard output clean, and `onOutput` takes all that the program prints.
 * @returns {Promise<number>}
 */
export function attempt([program, ...args], { env, asProgress, onOutput } = {}) {
  const child = spawn(program, args, {
    cwd: root,
    stdio: onOutput ? ["ignore", "pipe", "pipe"] : ["inherit", asProgress ? process.stderr : "inherit", "inherit"],
    env: {
      ...process.env,
      PATH: [join(root, "node_modules", ".bin"), process.env.PATH].join(delimiter),
      TURBO_TELEMETRY_DISABLED: "1",
      NEXT_TELEMETRY_DISABLED: "1",
      ...env,
    },
  });
  for (const stream of [child.stdout, child.stderr]) stream?.setEncoding("utf8").on("data", (text) => onOutput?.(text));
  let interrupted = false;
  /** @param {NodeJS.Signals} signal */
  const passOn = (signal) => {
    interrupted = true;
    child.kill(signal);
  };
  for (const signal of SIGNALS) process.on(signal, passOn);
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (status) => {
      for (const signal of SIGNALS) process.off(signal, passOn);
      if (interrupted) reject(new Exit(130));
      else resolve(status ?? 1);
    });
  });
}

/**
 * Like `attempt`, but a failure ends the script.
 * @param {Parameters<typeof attempt>} args
 * @returns {Promise<void>}
 */
export async function run(...args) {
  const status = await attempt(...args);
  if (status !== 0) throw new Exit(status);
}

/**
 * Runs a program as slow work of a step, and shows the end of what it printed only if it fails.
 * @param {import("../orchestrator/src/host/progress/steps.js").StepReport} report
 * @param {string} title
 * @param {[string, ...string[]]} command
 */
export async function quietly(report, title, command) {
  const { note, end } = report.begin(title);
  let output = "";
  const onOutput = (/** @type {string} */ text) => {
    output += text;
    note(text);
  };
  if ((await attempt(command, { onOutput }).finally(end)) === 0) return;
  // After a workspace's own words, npm and Turborepo only say again that it failed.
  const [ownWords = ""] = output.split(/^npm error Lifecycle script/m);
  const lines = plainLines(ownWords).filter((line) => !/^\s+at /.test(line));
  throw new Error([`${title} failed.`, ...lines.slice(-20)].join("\n"));
}

/**
 * @param {string} file
 * @param {string[]} args
 * @returns {[string, ...string[]]}
 */
export function typescript(file, ...args) {
  return [process.execPath, "--import", "tsx", file, ...args];
}
