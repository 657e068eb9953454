import type { Timeline } from "@deskhand/protocol";
import { type KeyboardEvent, useRef } from "react";
import { useShortcuts } from "../../ui/use-shortcuts.ts";
import { type Playhead, SPEEDS, usePlayhead } from "./playhead.tsx";
import type { Scale } from "./scale.ts";

const STEP_MS = { plain: 1000, shifted: 10_000 };
const PAGE = 0.1;

/** From the present, playing begins at the start. */
export function togglePlaying({ moment, playing, play, go }: Playhead, scale: Scale): void {
  if (playing) go(moment);
  else play(moment?.at ?? scale.from);
}

/** Binds the keys that work anywhere on the page, and gives the handlers for those of the focused bar. */
export function useTrackKeys({ marks }: Timeline, scale: Scale) {
  const playhead = usePlayhead();
  const { moment, speed, setSpeed, pass, go } = playhead;
  const at = moment?.at ?? Number.POSITIVE_INFINITY;
  const previous = () => go(marks.findLast((mark) => mark.at < at) ?? moment);
  const next = () => go(marks.find((mark) => mark.at > at) ?? null);
  const toggle = () => togglePlaying(playhead, scale);
  const shift = (by: number) => () => setSpeed(SPEEDS[SPEEDS.indexOf(speed) + by] ?? speed);
  useShortcuts({ j: previous, k: toggle, l: next, "<": shift(-1), ">": shift(1) });

  // A held key repeats faster than a browser lets the address change, so that waits for its release.
  const held = useRef(false);
  function slide(to: number): void {
    held.current = to < scale.to;
    if (held.current) pass(to);
    else if (moment) go(null);
  }

  function release(): void {
    if (held.current) go(moment);
    held.current = false;
  }

  function onKeyDown(event: KeyboardEvent): void {
    const ms = event.shiftKey ? STEP_MS.shifted : STEP_MS.plain;
    const actions: Record<string, () => void> = {
      ArrowLeft: () => slide(scale.step(at, -ms)),
      ArrowRight: () => slide(scale.step(at, ms)),
      PageDown: () => slide(scale.timeAt(scale.placeOf(at) - PAGE)),
      PageUp: () => slide(scale.timeAt(scale.placeOf(at) + PAGE)),
      Home: () => slide(scale.from),
      End: () => slide(scale.to),
      " ": toggle,
    };
    const action = actions[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  }

  return { onKeyDown, onKeyUp: release, onBlur: release };
}
