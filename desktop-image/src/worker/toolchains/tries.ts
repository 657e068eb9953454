import { catalogue } from "./catalogue.ts";
import { keyOf, type Need, type Outcome } from "./obtain.ts";
import type { InUse } from "./shelf.ts";

/** Begins to fetch a tool, unless that is under way. `meanwhile` is what its commands find until the outcome. */
export type Tries = (need: Need, fetch: () => Promise<Outcome>) => { meanwhile: InUse; outcome: Promise<Outcome> };

/** A command waits for one failure at most before it gets the image's version, however often that is tried again. */
export function createTries(): Tries {
  const underWay = new Map<string, Promise<Outcome>>();
  const failed = new Set<string>();
  return (need, fetch) => {
    const key = `${need.tool} ${keyOf(need)}`;
    const outcome =
      underWay.get(key) ??
      fetch().then((ended) => {
        underWay.delete(key);
        if (ended.use === "none") failed.add(key);
        return ended;
      });
    underWay.set(key, outcome);
    return { meanwhile: failed.has(key) && catalogue[need.tool].inImage ? "none" : "arriving", outcome };
  };
}
