import { setTimeout as sleep } from "node:timers/promises";
import pRetry from "p-retry";
import { within } from "../../shared/waiting.ts";
import type { LinkWatch } from "./keeper.ts";

const MAX_TRIES = 10;
export const LINK_WAIT_MS = 60 * 60_000;
/** A request can fail a moment before the link is known to be down. */
const CUT_LAG_MS = 300;

/** Tries again for as long as it is the link that fails. */
export function acrossOutages<Value>(link: LinkWatch, work: () => Promise<Value>): Promise<Value> {
  let wasCut: () => boolean;
  const attempt = () => {
    wasCut = link.watch();
    return work();
  };
  async function shouldRetry(): Promise<boolean> {
    await sleep(CUT_LAG_MS);
    if (!wasCut()) return false;
    await within(link.up(), { ms: LINK_WAIT_MS });
    return true;
  }
  return pRetry(attempt, { retries: MAX_TRIES - 1, minTimeout: 0, shouldRetry });
}
