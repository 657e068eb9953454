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
const OVERRUN = 0.25;

/**
 * The seconds until all the steps have ended, at the pace of those that have ended or are late.
 * @param {Timing[]} steps
 * @param {number} now
 */
export function secondsLeft(steps, now) {
  const timed = steps.map((step) => ({ ...step, spent: (step.ended ?? now) - (step.started ?? now) }));
  const finished = timed.filter(({ usual, spent, ended }) => ended !== undefined && spent > usual * CACHED);
  // A step that still runs can only show that the machine is slower than was thought.
  const late = timed.filter(({ usual, spent, ended }) => ended === undefined && spent > usual * paceOf(finished));
  const pace = paceOf([...finished, ...late]);

  /** @type {Map<number, number>} */
  const phases = new Map();
  for (const { phase, usual, spent } of timed.filter(({ ended }) => ended === undefined)) {
    phases.set(phase, Math.max(phases.get(phase) ?? 0, usual * pace - spent, spent * OVERRUN));
  }
  return sum([...phases.values()]);
}

/** @param {{ usual: number, spent: number }[]} steps */
const paceOf = (steps) =>
  (PRIOR + sum(steps.map(({ spent }) => spent))) / (PRIOR + sum(steps.map(({ usual }) => usual)));

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
