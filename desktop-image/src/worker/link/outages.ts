import { within } from "../../shared/waiting.ts";
import type { LinkWatch } from "./keeper.ts";

const MAX_TRIES = 10;

const LINK_WAIT_MS = 60 * 60_000;

/** A request can fail a moment before the link is known to be down. */
const CUT_LAG_MS = 300;

/** Tries again for as long as it is the link that fails. */
export async function acrossOutages<Value>(link: LinkWatch, work: () => Promise<Value>): Promise<Value> {
  for (let tried = 1; ; tried += 1) {
    const wasCut = link.watch();
    try {
      return await work();
    } catch (error) {
      await new Promise((resolve) => setTimeout(resolve, CUT_LAG_MS));
      if (!wasCut() || tried === MAX_TRIES) throw error;
      await within(link.up(), { ms: LINK_WAIT_MS });
    }
  }
}
