import { test as base } from "./fixtures.ts";

/** `later` takes what undoes a step. Those run last first when the test ends, also after a failure or a timeout. */
export const test = base.extend<{ later: (undo: () => unknown) => void }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  async later({}, use) {
    const steps: (() => unknown)[] = [];
    await use((undo) => steps.unshift(undo));
    for (const undo of steps) await Promise.resolve().then(undo).catch(console.log);
  },
});
