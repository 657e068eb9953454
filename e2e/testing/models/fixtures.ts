import { test as base } from "../fixtures.ts";
import type { Daemon } from "./daemon.ts";

export { expect } from "../fixtures.ts";

interface Fixtures {
  /** Ends a model server with the test, and prints the end of its log if that failed. */
  own<D extends Daemon>(starting: Promise<D>): Promise<D>;
}

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  async own({}, use, info) {
    const daemons: Daemon[] = [];
    await use(async (starting) => {
      const daemon = await starting;
      daemons.push(daemon);
      return daemon;
    });
    for (const daemon of daemons) {
      if (info.status !== info.expectedStatus) console.log(`--- ${daemon.url}\n${daemon.output.slice(-6000)}`);
      await daemon.dispose();
    }
  },
});
