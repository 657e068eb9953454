/** An agent that is interrupted leaves its tool call open, so the end of a turn has to stop its scripts. */
export interface Scripts {
  /** Aborts at the next `stopAll`. */
  signal(): AbortSignal;
  stopAll(): void;
}

export function createScripts(): Scripts {
  let running = new AbortController();
  return {
    signal: () => running.signal,
    stopAll() {
      running.abort();
      running = new AbortController();
    },
  };
}
