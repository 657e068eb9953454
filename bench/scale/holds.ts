/** The longest that the server's one thread was kept from other work. */
export interface Hold {
  heldMs: number;
  /** Counting only the time in which it had a processor, which other programs on the machine do not change. */
  busyMs: number;
}

const TICK_MS = 10;

function now(): { wall: number; busy: number } {
  const { user, system } = process.cpuUsage();
  return { wall: performance.now(), busy: (user + system) / 1000 };
}

/** Answers each message from the parent with the longest hold since the last. Until the first, it measures nothing. */
export function answerWithHolds(): void {
  let last = now();
  let longest: Hold = { heldMs: 0, busyMs: 0 };
  function tick(): void {
    const before = last;
    last = now();
    const heldMs = last.wall - before.wall - TICK_MS;
    const busyMs = Math.min(heldMs, last.busy - before.busy);
    longest = { heldMs: Math.max(longest.heldMs, heldMs), busyMs: Math.max(longest.busyMs, busyMs) };
  }
  process.once("message", () => setInterval(tick, TICK_MS));
  process.on("message", () => {
    tick();
    process.send?.(longest);
    longest = { heldMs: 0, busyMs: 0 };
  });
}
