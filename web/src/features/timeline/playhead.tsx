import { createContext, type ReactNode, use, useCallback, useEffect, useState } from "react";
import * as z from "zod";
import { useStored } from "../../data/index.ts";
import { usePlace, useSearch } from "../../ui/navigation/index.ts";

export const SPEEDS = [1, 2, 4, 8, 16] as const;
const Speed = z.literal(SPEEDS);

/** With `seq`, it is the moment of that entry of the thread. */
export interface Moment {
  at: number;
  seq: number | null;
}

export interface Playhead {
  /** Null while the page shows the present. */
  moment: Moment | null;
  playing: boolean;
  speed: (typeof SPEEDS)[number];
  setSpeed(speed: Playhead["speed"]): void;
  /** Passes through a moment, as a drag does. The address stays as it is. */
  pass(at: number): void;
  play(at: number): void;
  /** Follows the video, unless something has stopped the playing meanwhile. */
  advance(at: number): void;
  /** Comes to rest, and puts the moment in the address. */
  go(moment: Moment | null): void;
}

const Context = createContext<Playhead | null>(null);

export function usePlayhead(): Playhead {
  const playhead = use(Context);
  if (!playhead) throw new Error("usePlayhead needs a PlayheadProvider above it");
  return playhead;
}

function momentIn(search: string): Moment | null {
  const params = new URLSearchParams(search);
  const [at = null, seq = null] = ["at", "entry"].map((name) => {
    const text = params.get(name) ?? "";
    return /^\d{1,13}$/.test(text) ? Number(text) : null;
  });
  return at === null ? null : { at, seq };
}

/** The moment that a task's desktop and thread both show. At rest it is the address's, as `paths.moment` writes it. */
export function PlayheadProvider({ children }: { children: ReactNode }): ReactNode {
  const [search, setSearch] = useSearch();
  const { taskId, view } = usePlace();
  const [moving, setMoving] = useState<{ at: number; playing: boolean } | null>(null);
  const [speed, setSpeed] = useStored("timeline-speed", Speed, 1);
  const resting = momentIn(search);
  // A link to another moment or view ends the movement.
  useEffect(() => setMoving(null), [resting?.at, resting?.seq, taskId, view]);

  const go = useCallback(
    (moment: Moment | null) => {
      const params = new URLSearchParams(location.search);
      // Back returns to the present, and not through every moment on the way.
      const how = moment && !params.has("at") ? "push" : "replace";
      for (const name of ["at", "entry"]) params.delete(name);
      if (moment) params.set("at", String(Math.round(moment.at)));
      if (moment?.seq) params.set("entry", String(moment.seq));
      setSearch(params.toString(), how);
      setMoving(null);
    },
    [setSearch],
  );

  const playhead: Playhead = {
    ...{ speed, setSpeed, go },
    moment: moving ? { at: moving.at, seq: null } : resting,
    playing: moving?.playing ?? false,
    pass: (at) => setMoving({ at, playing: false }),
    play: (at) => setMoving({ at, playing: true }),
    advance: (at) => setMoving((now) => (now?.playing ? { at, playing: true } : now)),
  };
  return <Context value={playhead}>{children}</Context>;
}
