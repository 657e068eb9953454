import { setTimeout as sleep } from "node:timers/promises";
import pRetry from "p-retry";
import pTimeout from "p-timeout";

export interface Deferred<Value> {
  promise: Promise<Value>;
  resolve(value: Value): void;
  reject(error: unknown): void;
}

export function deferred<Value = void>(): Deferred<Value> {
  let settle: Omit<Deferred<Value>, "promise"> = { resolve() {}, reject() {} };
  const promise = new Promise<Value>((resolve, reject) => {
    settle = { resolve, reject };
  });
  return { promise, ...settle };
}

/** The promise's value, or undefined if the time passes or the signal is aborted first. */
export function within<Value>(
  promise: Promise<Value>,
  { ms, signal }: { ms?: number; signal?: AbortSignal },
): Promise<Value | undefined> {
  const milliseconds = Math.max(ms ?? Number.POSITIVE_INFINITY, 1);
  return pTimeout(promise, { milliseconds, signal, message: false }).catch((error) =>
    signal?.aborted ? undefined : Promise.reject(error),
  );
}

/** Asks until the answer is truthy, or gives undefined at the deadline. A probe that throws has found nothing. */
export async function poll<Value>(
  probe: () => Promise<Value | undefined | false>,
  { everyMs, forMs }: { everyMs: number; forMs: number },
): Promise<Value | undefined> {
  const deadline = performance.now() + forMs;
  do {
    const value = await probe().catch(() => undefined);
    if (value) return value;
    await sleep(everyMs);
  } while (performance.now() < deadline);
  return undefined;
}

/** Repeats work for as long as the server's database takes to restart, while `isOutage` holds of its failure. */
export function throughOutage<Value>(
  work: () => Promise<Value>,
  isOutage: (error: unknown) => boolean,
): Promise<Value> {
  return pRetry(work, { retries: 6, minTimeout: 250, shouldRetry: ({ error }) => isOutage(error) });
}
