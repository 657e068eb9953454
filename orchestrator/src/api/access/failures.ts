export const MAX_FAILURES = 10;
const WINDOW_MS = 60_000;
const MAX_ADDRESSES = 10_000;

/**
 * Counts a failed sign-in, and returns how many seconds its address must wait, or 0 while it is under the limit.
 * Only failures come here. Behind a tunnel or a proxy the owner shares an address with strangers, so a right
 * credential is never held back.
 */
export type CountFailure = (address: string) => number;

/** `onLimit` is called at most once a minute, however many addresses there are. */
export function createFailureCounter(onLimit: (address: string) => void, now = Date.now): CountFailure {
  /** Oldest window first. */
  const windows = new Map<string, { ends: number; count: number }>();
  let quietUntil = 0;
  return (address) => {
    for (const [oldest, { ends }] of windows) {
      if (ends > now() && windows.size < MAX_ADDRESSES) break;
      windows.delete(oldest);
    }
    const window = windows.get(address) ?? { ends: now() + WINDOW_MS, count: 0 };
    windows.set(address, window);
    if (++window.count <= MAX_FAILURES) return 0;
    if (now() >= quietUntil) {
      quietUntil = now() + WINDOW_MS;
      onLimit(address);
    }
    return Math.max(1, Math.ceil((window.ends - now()) / 1000));
  };
}
