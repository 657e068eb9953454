import { setTimeout as sleep } from "node:timers/promises";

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
  return new Promise((resolve, reject) => {
    const finish = (value?: Value): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", giveUp);
      resolve(value);
    };
    const giveUp = (): void => finish();
    const timer = ms === undefined ? undefined : setTimeout(giveUp, ms);
    signal?.addEventListener("abort", giveUp);
    promise.catch(reject).then((value) => finish(value ?? undefined));
    if (signal?.aborted) giveUp();
  });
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

const OUTAGE_DELAYS_MS = [250, 500, 1000, 2000, 4000, 8000];

/** Repeats work for as long as the server's database takes to restart, while `isOutage` holds of its failure. */
export async function throughOutage<Value>(
  work: () => Promise<Value>,
  isOutage: (error: unknown) => boolean,
): Promise<Value> {
  for (const delay of OUTAGE_DELAYS_MS) {
    try {
      return await work();
    } catch (error) {
      if (!isOutage(error)) throw error;
      await sleep(delay);
    }
  }
  return work();
}

/** Runs the jobs that it is given one after another. */
export function createQueue(): <Value>(job: () => Promise<Value>) => Promise<Value> {
  let last: Promise<unknown> = Promise.resolve();
  return (job) => {
    const result = last.then(job);
    last = result.catch(() => undefined);
    return result;
  };
}
