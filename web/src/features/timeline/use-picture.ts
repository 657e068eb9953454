import { useQuery } from "@tanstack/react-query";
import { type RefCallback, useCallback, useEffect, useEffectEvent, useState } from "react";
import { frameAt } from "./footage.ts";
import type { Moment } from "./playhead.tsx";
import { segmentsNear } from "./queries.ts";
import { Reel } from "./reel.ts";

/** The desktop shows what an entry says a little after it, and is filmed only four times a second. */
const SETTLE_MS = 800;

interface Picture {
  /** For the element that is to hold it. */
  ref: RefCallback<HTMLElement>;
  reel: Reel | undefined;
  /** Undefined while that is not known, and null when nothing was recorded. */
  frame: ReturnType<typeof frameAt> | undefined;
  /** The element does not show this moment yet. */
  busy: boolean;
  /** What holds the frame that was last shown. */
  video: HTMLVideoElement | undefined;
  error: unknown;
}

/** Keeps the frame of a moment in an element, except while something else is `playing` its reel. */
export function usePicture(taskId: string, moment: Moment, playing = false): Picture {
  const [reel, setReel] = useState<Reel>();
  const ref = useCallback(
    (element: HTMLElement) => {
      const made = new Reel(taskId, element);
      setReel(made);
      return () => made.close();
    },
    [taskId],
  );
  const at = moment.at + (moment.seq === null ? 0 : SETTLE_MS);
  const segments = useQuery(segmentsNear(taskId, at));
  const frame = segments.data && frameAt(segments.data, at);
  const wanted = frame && !playing ? `${frame.segment.id} ${frame.offsetMs}` : null;
  const [shown, setShown] = useState<{ wanted: string; video?: HTMLVideoElement; error?: unknown }>();

  const show = useEffectEvent(() => frame && reel?.show(frame));
  useEffect(() => {
    if (!reel || !wanted) return;
    show()?.then(
      (video) => video && setShown({ wanted, video }),
      (error: unknown) => setShown({ wanted, error }),
    );
  }, [reel, wanted]);

  const busy = segments.isPending || (wanted !== null && shown?.wanted !== wanted);
  return {
    ref,
    reel,
    frame,
    busy,
    video: shown?.video,
    error: segments.error ?? (shown?.wanted === wanted ? shown.error : undefined),
  };
}
