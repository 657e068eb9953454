import { setTimeout as delay } from "node:timers/promises";

/** Follows a runtime's events, and again whenever they end. Returns a function that stops watching. */
export function keepWatching(follow: (signal: AbortSignal) => Promise<void>): () => void {
  const stopping = new AbortController();
  const { signal } = stopping;
  void (async () => {
    do {
      // An engine or a cluster that is away shows up in `observe`; here there is nothing to do but try again.
      await follow(signal).catch(() => {});
    } while (await delay(1000, true, { signal }).catch(() => false));
  })();
  return () => stopping.abort();
}
