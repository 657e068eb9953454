import { isDeepStrictEqual } from "node:util";
import { deferred } from "../../shared/waiting.ts";
import type { Conversation } from "./conversation.ts";
import { beginRun, type Place, type Run, type RunOptions, type Setup } from "./run.ts";

/** The agent of this attempt. Its program is started anew when its setup changes; any other end of it is a crash. */
export interface Agent extends Pick<Run, "isGone" | "stop" | "pause"> {
  /** Relative to home. */
  stateFolders(): string[];
  start(place: Place): void;
  /** Ends the program, and returns once it has let go of its files. */
  suspend(): Promise<void>;
  /** After `suspend`, starts it anew on the conversation that is then on the volume. */
  resume(): void;
  /** For use between turns. Stays pending if the program never comes up; `crashed` reports that. */
  conversation(setup: Setup): Promise<Conversation>;
}

export function createAgent(first: Setup, options: RunOptions): Agent {
  const place = deferred<Place>();
  let run = beginRun(first, place.promise, options);
  let isSuspended = false;

  function restart(setup: Setup): void {
    const old = run;
    const cleared = deferred<Place>();
    run = beginRun(setup, cleared.promise, options);
    // The two share files, so the old one must have finished even with its start.
    void Promise.all([place.promise, old.stop(), old.begun]).then(([given]) => cleared.resolve(given));
  }

  async function pause(): Promise<() => void> {
    const awaited = run;
    await awaited.begun;
    return awaited === run ? run.pause() : pause();
  }

  return {
    stateFolders: () => run.stateFolders,
    start: place.resolve,
    isGone: () => run.isGone(),
    stop: (reason) => run.stop(reason),
    pause,
    async suspend() {
      isSuspended = true;
      await Promise.all([run.stop(), run.begun]);
    },
    resume() {
      if (isSuspended) restart(run.setup);
      isSuspended = false;
    },
    conversation(setup) {
      if (!run.isOver() && !isDeepStrictEqual(setup, run.setup)) restart(setup);
      return run.conversation;
    },
  };
}
