import { setTimeout as delay } from "node:timers/promises";
import pTimeout from "p-timeout";

/** Waits for the work, but no longer than `ms`. The work goes on either way. */
export function atMost(ms: number, work: Promise<void>): Promise<void> {
  return pTimeout(work, { milliseconds: Math.max(ms, 1), message: false });
}

/** `AbortSignal.any` with a timeout can be collected before it fires on Node 20, so the timer is held here. */
export function orAfter(signal: AbortSignal, ms: number): AbortSignal {
  const controller = new AbortController();
  const abort = (reason: unknown) => {
    clearTimeout(timer);
    // The signal may last as long as the server does.
    signal.removeEventListener("abort", follow);
    controller.abort(reason);
  };
  const follow = () => abort(signal.reason);
  const timer = setTimeout(() => abort(new DOMException("Timed out", "TimeoutError")), ms).unref();
  if (signal.aborted) follow();
  else signal.addEventListener("abort", follow);
  return controller.signal;
}

/** Polls, ever more slowly up to `longestPauseMs`, and returns whether the condition came true in time. */
export async function eventually(
  condition: () => boolean | Promise<boolean>,
  timeoutMs: number,
  longestPauseMs = 40,
): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  for (let pauseMs = 40; !(await condition()); pauseMs = Math.min(2 * pauseMs, longestPauseMs)) {
    if (performance.now() > deadline) return false;
    await delay(pauseMs);
  }
  return true;
}
