import type { Mark, Stretch } from "@deskhand/protocol";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import { shortPath } from "../../data/format/format.ts";
import { describeMoment } from "./describe.ts";
import { looks, percent } from "./marks.tsx";
import type { Moment } from "./playhead.tsx";
import { usePicture } from "./use-picture.ts";

export interface Pointed {
  moment: Moment;
  place: number;
  mark?: Mark;
}

function MarkLine({ mark: { kind, text } }: { mark: Mark }): ReactNode {
  const { icon: Icon, ink, label } = looks[kind];
  return (
    <p className="flex items-center gap-1.5">
      <Icon aria-label={label} className={clsx("size-3 shrink-0", ink)} />
      <span className={clsx("truncate", kind === "command" && "font-mono")}>{shortPath(text)}</span>
    </p>
  );
}

interface Props extends Pointed {
  taskId: string;
  stretches: Stretch[];
}

/** What is under the pointer. The browser decodes the thumbnail from the recording, since the server never does. */
export function HoverCard({ taskId, stretches, moment, place, mark }: Props): ReactNode {
  const { ref, frame, busy, video } = usePicture(taskId, moment);
  // A video shrunk this far is all noise, so each render copies it to a canvas, which can smooth it.
  function paint(canvas: HTMLCanvasElement | null): void {
    const pen = canvas?.getContext("2d");
    if (!pen || !video || video.seeking) return;
    pen.imageSmoothingQuality = "high";
    pen.drawImage(video, 0, 0, pen.canvas.width, pen.canvas.height);
  }
  return (
    <div
      role="tooltip"
      aria-busy={busy}
      style={{ left: `clamp(0px, ${percent(place)} - 7rem, 100% - 14rem)` }}
      className="pointer-events-none absolute bottom-full z-20 w-56 overflow-hidden rounded-lg border border-line-strong bg-raised text-xs shadow-float"
    >
      <div ref={ref} className="absolute size-px opacity-0" />
      <canvas
        ref={paint}
        width={448}
        height={280}
        hidden={frame === null}
        className="aspect-(--ratio)! w-full bg-zinc-950"
      />
      <div className="flex flex-col gap-0.5 px-2 py-1.5">
        {mark && <MarkLine mark={mark} />}
        <p className="text-muted tabular-nums">{describeMoment(stretches, moment.at)}</p>
      </div>
    </div>
  );
}
