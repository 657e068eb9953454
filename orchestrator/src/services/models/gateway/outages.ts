import { LRUCache } from "lru-cache";
import { DAY_MS } from "../../../base/durations.ts";
import type { Fault } from "./faults.ts";

const LONGEST_OWN_WAIT_MS = 30_000;
const SHORTEST_WAIT_MS = 1000;
const FORGET_AFTER_MS = 60_000;
/** An agent may mend a refused request, as by compacting. One that only repeats it would do so for ever. */
export const MAX_REFUSALS = 5;

interface Trouble {
  /** When the first of the passing faults in a row was met. */
  since: number | undefined;
  waits: number;
  notBefore: number;
  refusals: number;
  givenUp: boolean;
  at: number;
}

/** One request's view of how its provider has fared. Its task's other requests share it, and so wait together. */
export interface Outage {
  /** When it began. Undefined while all is well. */
  since(): number | undefined;
  /** No more requests are to be sent. */
  isHopeless(): boolean;
  msToWait(): number;
  /** Records a passing fault. With `givenUp`, the next try would come after the patience has run out. */
  fail(askedMs: number | undefined): { since: number; notBefore: number; givenUp: boolean };
  refuse(): void;
  succeed(): void;
}

/** Faults are outlasted by time, not by count. A quiet minute clears them. */
export function createOutages(patienceMs: number, now: () => number = Date.now): (key: string) => Outage {
  const troubles = new LRUCache<string, Trouble>({ max: 2000 });
  return (key) => {
    const earlier = troubles.get(key);
    if (earlier && now() - Math.max(earlier.at, earlier.notBefore) > FORGET_AFTER_MS) troubles.delete(key);
    /** The successes of other requests must not keep this one trying for ever. */
    let ownSince: number | undefined;
    const trouble = (): Trouble =>
      troubles.get(key) ?? { since: undefined, waits: 0, notBefore: 0, refusals: 0, givenUp: false, at: 0 };
    return {
      since: () => ownSince ?? trouble().since,
      isHopeless: () => trouble().givenUp || trouble().refusals >= MAX_REFUSALS,
      msToWait: () => Math.max(0, trouble().notBefore - now()),
      fail(askedMs) {
        const [before, at] = [trouble(), now()];
        ownSince ??= before.since ?? at;
        const left = ownSince + patienceMs - at;
        // Requests that were sent together fail together, which is one fault.
        const waits = at < before.notBefore ? before.waits : before.waits + 1;
        const wait = Math.max(SHORTEST_WAIT_MS, askedMs ?? Math.min(LONGEST_OWN_WAIT_MS, 1000 * 2 ** waits, left));
        const notBefore = Math.max(before.notBefore, at + wait);
        // A request that was already under way must not revive the others, which would then sleep until `notBefore`.
        const givenUp = before.givenUp || left <= 0 || (askedMs ?? 0) > left;
        troubles.set(key, { ...before, since: before.since ?? ownSince, waits, notBefore, givenUp, at });
        return { since: ownSince, notBefore, givenUp };
      },
      refuse: () => void troubles.set(key, { ...trouble(), refusals: trouble().refusals + 1, at: now() }),
      succeed: () => void troubles.delete(key),
    };
  };
}

/** Longer than this is no wait that anyone means. */
const LONGEST_ASKED_MS = DAY_MS;
const UNITS_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** How long the provider asks to be left alone: by `Retry-After`, by Gemini's `RetryInfo`, or in OpenAI's words. */
export function askedWaitMs(fault: Fault, now: number): number | undefined {
  if (!("body" in fault)) return undefined;
  const { retryAfter = "", body } = fault;
  const header = /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - now;
  const said = /(?:"retryDelay"\s*:\s*"|try again in )((?:[\d.]{1,20}(?:ms|s|m|h))+)/i.exec(body)?.[1];
  const parts = [...(said ?? "").matchAll(/([\d.]+)(ms|s|m|h)/g)];
  const inBody = parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNITS_MS[unit] ?? 0), 0);
  const asked = [header, inBody || Number.NaN].find((ms) => !Number.isNaN(ms));
  return asked === undefined ? undefined : Math.min(LONGEST_ASKED_MS, Math.max(0, Math.ceil(asked)));
}
