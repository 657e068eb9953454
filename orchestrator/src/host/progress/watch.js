import { mkdtempSync, writeFileSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { plainLines, say } from "./display.js";
import { createSteps } from "./steps.js";

const SIGNALS = /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"]);

/**
 * `onStop` names what to undo if a signal ends the work.
 * @typedef {Omit<ReturnType<typeof createSteps>, "close"> & { onStop(undo: () => Promise<void>): void }} Steps
 */

/**
 * Shows the steps of some work, and keeps its tools quiet. If it fails, the lines of the error after the first are
 * shown as the tool's last words, and the error is left with one line, which says where the whole log is.
 * @template T
 * @param {import("./steps.js").StepName[]} names
 * @param {(steps: Steps) => Promise<T>} work
 * @returns {Promise<T>}
 */
export async function watchSteps(names, work) {
  /** @type {string[]} */
  const log = [];
  /** @type {(() => Promise<void>)[]} */
  const undos = [];
  /** @type {string | undefined} */
  let failure;
  /** @param {unknown} error */
  const explain = (error) => {
    if (!(error instanceof Error) || stopping) return;
    error.message = summarise(error.message, log.join(""));
    failure ??= error.message;
  };
  const { close, ...steps } = createSteps(names, { log: (text) => log.push(text), explain });
  /** @type {Promise<never> | undefined} */
  let stopping;

  /** @param {(typeof SIGNALS)[number]} signal */
  async function stop(signal) {
    close();
    if (failure) say(failure);
    say("Stopped. What is finished is kept, and the next start goes on from there.");
    await Promise.allSettled(undos.map((undo) => undo()));
    return process.exit(128 + constants.signals[signal]);
  }
  /** npm passes on a Ctrl-C that this process has had already. @param {(typeof SIGNALS)[number]} signal */
  const onSignal = (signal) => {
    stopping ??= stop(signal);
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);

  try {
    return await work({ ...steps, onStop: (undo) => void undos.push(undo) }).finally(async () => {
      await stopping;
      close();
    });
  } catch (error) {
    explain(error);
    throw error;
  } finally {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}

/** @param {string} message @param {string} log */
function summarise(message, log) {
  const [summary = "", ...lastWords] = plainLines(message);
  if (lastWords.length === 0) return summary;
  say(["", ...lastWords.map((line) => `  ${line}`), ""].join("\n"));
  try {
    const file = join(mkdtempSync(join(tmpdir(), "deskhand-set-up-")), "log");
    writeFileSync(file, `${plainLines(`${log}\n${message}`).join("\n")}\n`);
    return `${summary} The whole log is in ${file}`;
  } catch {
    // The disk may be full, and that may be the very failure.
    return summary;
  }
}
