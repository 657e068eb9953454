// Standard error, as set-up writes to it. The JavaScript of this folder also runs before anything is installed.
import { stripVTControlCharacters } from "node:util";

const { stderr } = process;

/** Whether lines can be drawn again in place. */
export const isLive = stderr.isTTY === true && process.env.TERM !== "dumb";

/** @type {string[]} */
let drawn = [];
/** @type {number | undefined} */
let askingSince;
let askedMs = 0;

/** In seconds. It stands still while a person is being asked something. */
export const now = () => ((askingSince ?? performance.now()) - askedMs) / 1000;

/**
 * Replaces the lines at the foot of a terminal, and puts `lasting` above them for good.
 * @param {string[]} lines
 * @param {string[]} [lasting]
 */
export function draw(lines, lasting = []) {
  const width = (stderr.columns || 80) - 1;
  // A line that wrapped, or left the top of the screen, could not be erased.
  const fitting = lines.slice(1 - (stderr.rows || 24)).map((line) => line.slice(0, width));
  const next = isLive && askingSince === undefined ? fitting : [];
  if (lasting.length === 0 && next.join("\n") === drawn.join("\n")) return;
  const erase = drawn.length > 0 ? `\r\x1b[${drawn.length}A\x1b[J` : "";
  stderr.write(erase + [...lasting, ...next].map((line) => `${line}\n`).join(""));
  drawn = next;
}

/** @param {string} text */
export function say(text) {
  draw(drawn, [text]);
}

/**
 * Leaves the terminal to a question.
 * @template T
 * @param {() => Promise<T>} ask
 */
export async function whileAsking(ask) {
  const since = performance.now();
  askingSince = since;
  draw([]);
  try {
    return await ask();
  } finally {
    askingSince = undefined;
    askedMs += performance.now() - since;
  }
}

/**
 * A tool's output without its colours, its blank lines and the lines that it would write over.
 * @param {string} text
 */
export function plainLines(text) {
  const lines = stripVTControlCharacters(text).split(/\r*\n/);
  return lines.map((line) => line.replace(/.*\r/s, "").trimEnd()).filter(Boolean);
}
