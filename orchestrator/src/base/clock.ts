export interface Clock {
  /** For what follows the calendar, so that a test can drive it. */
  now(): Date;
  /** Since when sandboxes have been watched without a break. No deadline counts time before this. */
  watchingSince(): Date;
  lookedAway(): void;
  close(): void;
}

const TICK_MS = 1000;
const SUSPENDED_MS = 20_000;

/** Notices that the host was suspended by a gap between two ticks. */
export function createClock(): Clock {
  let since = Date.now();
  let lastTick = since;
  function tick(): Date {
    const now = Date.now();
    if (now - lastTick > SUSPENDED_MS) since = now;
    lastTick = now;
    return new Date(since);
  }
  const timer = setInterval(tick, TICK_MS).unref();
  return {
    now: () => new Date(),
    watchingSince: tick,
    lookedAway() {
      since = Date.now();
    },
    close: () => clearInterval(timer),
  };
}
