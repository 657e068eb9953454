import { isRoutine, type Stretch, type Timeline } from "@deskhand/protocol";
import { clsx } from "clsx";
import { memo, type PointerEvent, type ReactNode, useMemo, useRef, useState } from "react";
import { useSize } from "../../ui/use-size.ts";
import { describeMoment } from "./describe.ts";
import { HoverCard, type Pointed } from "./hover-card.tsx";
import { Marks, percent, placeMarks } from "./marks.tsx";
import { usePlayhead } from "./playhead.tsx";
import type { Scale } from "./scale.ts";
import { useTrackKeys } from "./use-keys.ts";

/** How near the pointer must be to a mark to mean it, and how far it must move for a press to be a drag. */
const REACH_PIXELS = 6;
const ICON_ROW_PIXELS = 18;

interface RailProps {
  stretches: Stretch[];
  scale: Scale;
  className: string;
}

const Rail = memo(function Rail({ stretches, scale, className }: RailProps): ReactNode {
  return stretches.map(({ from, to, abandoned }) => (
    <span
      key={from}
      style={{ left: percent(scale.placeOf(from)), right: percent(1 - scale.placeOf(to)) }}
      className={clsx(
        "absolute top-5 h-3 min-w-px rounded-[3px]",
        abandoned ? "border border-dashed border-muted" : className,
      )}
    />
  ));
});

/** The bar itself: a slider over a task's turns, whose right end is the present. */
export function Track({ taskId, timeline, scale }: { taskId: string; timeline: Timeline; scale: Scale }): ReactNode {
  const { stretches } = timeline;
  const { moment, pass, go } = usePlayhead();
  const keys = useTrackKeys(timeline, scale);
  const [measure, size] = useSize();
  const width = size?.width ?? 600;
  const marks = useMemo(() => placeMarks(timeline.marks, scale, width), [timeline, scale, width]);
  const [hovered, setHovered] = useState<Pointed | null>(null);
  const press = useRef<{ x: number; dragged: boolean }>(null);

  function pointedAt({ currentTarget, clientX, clientY }: PointerEvent, snap: boolean): Pointed {
    const box = currentTarget.getBoundingClientRect();
    const place = (clientX - box.left) / box.width;
    const onIcons = clientY - box.top < ICON_ROW_PIXELS;
    const [mark] = marks
      .filter((one) => snap && Math.abs(one.place - place) * box.width <= REACH_PIXELS)
      .filter(({ kind }) => onIcons !== isRoutine(kind))
      .sort((a, b) => Math.abs(a.place - place) - Math.abs(b.place - place));
    return mark ? { moment: mark, place: mark.place, mark } : { moment: { at: scale.timeAt(place), seq: null }, place };
  }

  function onPointerDown(event: PointerEvent): void {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    press.current = { x: event.clientX, dragged: false };
    pass(pointedAt(event, true).moment.at);
  }

  function onPointerMove(event: PointerEvent): void {
    if (press.current) press.current.dragged ||= Math.abs(event.clientX - press.current.x) > REACH_PIXELS;
    if (press.current?.dragged) pass(pointedAt(event, false).moment.at);
    setHovered(press.current || event.pointerType === "touch" ? null : pointedAt(event, true));
  }

  function onPointerUp(event: PointerEvent): void {
    if (!press.current) return;
    const pointed = pointedAt(event, !press.current.dragged);
    press.current = null;
    go(pointed.place >= 1 && !pointed.mark ? null : pointed.moment);
  }

  function onPointerCancel(): void {
    press.current = null;
    go(moment);
  }

  const place = moment ? scale.placeOf(moment.at) : 1;
  return (
    <div className="relative mx-1.5 min-w-0 flex-1 max-sm:order-first max-sm:basis-full">
      <div
        ref={measure}
        role="slider"
        tabIndex={0}
        aria-label="Timeline"
        aria-valuemin={0}
        aria-valuemax={100}
        aria-valuenow={Math.round(place * 1000) / 10}
        aria-valuetext={moment ? describeMoment(stretches, moment.at) : "Now"}
        {...{ onPointerDown, onPointerMove, onPointerUp, onPointerCancel, ...keys }}
        onPointerLeave={() => setHovered(null)}
        className="group relative h-10 cursor-pointer touch-none rounded-sm outline-none select-none"
      >
        <Rail {...{ stretches, scale }} className="bg-line" />
        <div style={{ clipPath: `inset(0 ${percent(1 - place)} 0 0)` }} className="absolute inset-0">
          <Rail {...{ stretches, scale }} className="bg-accent/25" />
        </div>
        <Marks marks={marks} />
        {hovered && <span style={{ left: percent(hovered.place) }} className="absolute top-4.5 h-4 w-px bg-fg/50" />}
        <span
          style={{ left: percent(place) }}
          className="absolute top-4 h-5 w-1.5 -translate-x-1/2 rounded-full bg-accent-solid ring-2 ring-canvas outline-offset-2 outline-accent group-focus-visible:outline-2"
        />
      </div>
      {hovered && <HoverCard {...{ taskId, stretches, ...hovered }} />}
    </div>
  );
}
