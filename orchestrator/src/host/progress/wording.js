/**
 * @typedef {{ title: string, started: number }} Activity
 * @typedef {import("./estimate.js").Timing & { title: string, label: string, activities: Set<Activity>, outcome?: string }} Step
 */

const BAR = 24;

/** @param {number} seconds */
export function duration(seconds) {
  const whole = Math.round(seconds);
  return whole < 60 ? `${whole} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

/**
 * No finer than the estimate is.
 * @param {number} seconds
 */
export const timeLeft = (seconds) =>
  seconds < 50 ? "under a minute left" : `about ${Math.round(seconds / 60)} min left`;

/**
 * @param {Step} step
 * @param {number} now
 */
export function stateOf({ label, started, ended, outcome }, now) {
  if (started === undefined) return label;
  if (ended === undefined) return `${label}… ${duration(now - started)}`;
  if (outcome) return `${label}: ${outcome}`;
  return `${label}: ${ended - started < 1 ? "done" : `done in ${duration(ended - started)}`}`;
}

/**
 * What a terminal shows of the steps that are still to end.
 * @param {Step[]} steps
 * @param {{ now: number, spent: number, left: number }} time
 */
export function board(steps, { now, spent, left }) {
  const filled = Math.floor((BAR * spent) / (spent + left));
  const under = (/** @type {Step} */ step) =>
    [...step.activities]
      .filter(({ title }) => !title.startsWith(step.title))
      .map(({ title, started }) => `        ${title}… ${duration(now - started)}`);
  return [
    ...steps.flatMap((step) => [stateOf(step, now), ...under(step)]),
    "",
    `${"█".repeat(filled).padEnd(BAR, "░")}  ${timeLeft(left)}`,
  ];
}
