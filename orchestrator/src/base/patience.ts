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
