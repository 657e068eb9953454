import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useEffectEvent } from "react";
import { toast } from "../../ui/index.ts";
import { endOfAll, nextRun, startOf } from "./footage.ts";
import { usePlayhead } from "./playhead.tsx";
import { segmentsNear } from "./queries.ts";
import type { Reel } from "./reel.ts";

/** While the playhead is playing, the video leads and the playhead follows it. At the recording's end it returns to the present. */
export function usePlayback(taskId: string, reel: Reel | undefined): void {
  const { moment, playing, speed, advance, go } = usePlayhead();
  const queries = useQueryClient();
  const pause = useEffectEvent(() => go(moment));

  const playOn = useEffectEvent(async (reel: Reel, signal: AbortSignal) => {
    let at = moment?.at ?? 0;
    while (!signal.aborted) {
      const segments = await queries.fetchQuery(segmentsNear(taskId, at));
      if (signal.aborted) return;
      const run = nextRun(segments, at, speed);
      if (!run && endOfAll(segments) <= at) return go(null);
      if (!run) {
        at = endOfAll(segments);
        continue;
      }
      const start = startOf(run.segment);
      const played = reel.play(run, speed, signal, (ms) => advance(start + ms));
      const following = nextRun(segments, start + run.segment.durationMs, speed);
      if (following) reel.prepare(following.segment);
      await played;
      at = start + run.untilMs;
    }
  });

  // Another speed plays on from where this one was.
  useEffect(() => {
    if (!playing || !reel) return;
    const stop = new AbortController();
    playOn(reel, stop.signal).catch((error: unknown) => {
      if (stop.signal.aborted) return;
      toast.error(error);
      pause();
    });
    return () => {
      stop.abort();
      reel.pause();
    };
  }, [playing, reel, speed]);
}
