/**
 * @typedef {object} Timing In seconds.
 * @property {number} phase The steps of one phase run side by side.
 * @property {number} usual How long it takes on the machine that the figures came from.
 * @property {number} [started]
 * @property {number} [ended]
 */

/** The usual pace counts for this much, so that one short step does not decide. */
const PRIOR = 20;
/** A step that took less than this share of its usual time found its work done, and says nothing of the machine. */
const CACHED = 0.15;
/** A step that is late is expected to need this share of its time so far again. */
const OVERRUN = 0.2;

/**
 * The seconds until all the steps have ended, at the pace of those that have ended or are late.
 * @param {Timing[]} steps
 * @param {number} now
 */
export function secondsLeft(steps, now) {
  const timed = steps.map((step) => ({ ...step, spent: (step.ended ?? now) - (step.started ?? now) }));
  const telling = timed.filter(({ usual, spent, ended }) => spent > usual * (ended === undefined ? 1 : CACHED));
  const pace = (PRIOR + sum(telling.map(({ spent }) => spent))) / (PRIOR + sum(telling.map(({ usual }) => usual)));

  /** @type {Map<number, number>} */
  const phases = new Map();
  for (const { phase, usual, spent } of timed.filter(({ ended }) => ended === undefined)) {
    phases.set(phase, Math.max(phases.get(phase) ?? 0, usual * pace - spent, spent * OVERRUN));
  }
  return sum([...phases.values()]);
}

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
