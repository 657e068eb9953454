import { isRoutine, type Mark, MarkKind } from "@deskhand/protocol";
import { clsx } from "clsx";
import { CircleX, GitCommitHorizontal, MessageSquare, Pencil, RotateCw, Terminal } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { Scale } from "./scale.ts";

export const looks = {
  message: { label: "Message", icon: MessageSquare, ink: "text-accent" },
  command: { label: "Command", icon: Terminal, ink: "text-muted" },
  edit: { label: "Edit", icon: Pencil, ink: "text-warning" },
  failure: { label: "Failure", icon: CircleX, ink: "text-danger" },
  commit: { label: "Commit", icon: GitCommitHorizontal, ink: "text-success" },
  restart: { label: "Restart", icon: RotateCw, ink: "text-warning" },
};

const ICON_PIXELS = 15;
const TICK_PIXELS = 4;

export const percent = (place: number): string => `${place * 100}%`;

export type PlacedMark = Mark & { place: number };

/** The marks that have room on a bar of this width. Of two that would touch, the weightier stays. */
export function placeMarks(marks: Mark[], scale: Scale, width: number): PlacedMark[] {
  const rank = ({ kind }: Mark) => MarkKind.options.indexOf(kind);
  const placed: PlacedMark[] = [];
  for (const mark of marks.toSorted((a, b) => rank(a) - rank(b))) {
    const [place, routine] = [scale.placeOf(mark.at), isRoutine(mark.kind)];
    const room = (routine ? TICK_PIXELS : ICON_PIXELS) / width;
    if (!placed.some((other) => isRoutine(other.kind) === routine && Math.abs(other.place - place) < room))
      placed.push({ ...mark, place });
  }
  return placed;
}

/** Commands and edits are ticks in the bar, and the others are icons above it. */
export const Marks = memo(function Marks({ marks }: { marks: PlacedMark[] }): ReactNode {
  return marks.map(({ kind, at, seq, place }) => {
    const { icon: Icon, ink } = looks[kind];
    return (
      <span
        key={`${kind} ${at} ${seq}`}
        data-mark={kind}
        style={{ left: percent(place) }}
        className={clsx(
          "absolute -translate-x-1/2",
          ink,
          isRoutine(kind) ? "top-5.5 h-2 w-0.5 rounded-full bg-current" : "top-0.5",
        )}
      >
        {!isRoutine(kind) && <Icon aria-hidden strokeWidth={2.5} className="size-3.5" />}
      </span>
    );
  });
});
