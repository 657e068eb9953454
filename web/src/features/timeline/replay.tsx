import type { Recording } from "@deskhand/protocol";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import { messageOf } from "../../data/index.ts";
import { type Moment, usePlayhead } from "./playhead.tsx";
import { useRecording } from "./queries.ts";
import { usePicture } from "./use-picture.ts";
import { usePlayback } from "./use-playback.ts";

const GAPS = {
  control: "Recording was paused while a person had control.",
  other: "Nothing was recorded at this moment. This is the nearest picture.",
};

const isRemoved = ({ removed }: Recording, at: number): boolean => removed !== null && at < Date.parse(removed.before);

function Recorded({ taskId, moment, playing }: { taskId: string; moment: Moment; playing: boolean }): ReactNode {
  const { ref, reel, frame, busy, error } = usePicture(taskId, moment, playing);
  const recording = useRecording(taskId);
  usePlayback(taskId, reel);
  const gone = frame === null || (frame?.gap && recording && isRemoved(recording, moment.at));
  const missing = error ? messageOf(error) : gone ? (recording?.note ?? "Nothing was recorded.") : null;
  const notice = missing ?? (frame?.gap && GAPS[frame.gap]);
  return (
    // Until the first frame is there, the present shows through.
    <div className={clsx("absolute inset-0 z-10 flex p-3", missing && "bg-zinc-950")}>
      <div
        ref={ref}
        role="img"
        aria-label="Recorded desktop"
        aria-busy={busy}
        className={clsx("absolute inset-0 *:bg-zinc-950", missing && "opacity-0")}
      />
      {notice && (
        <p
          role="status"
          className={clsx(
            "z-0 mx-auto max-w-md rounded-lg border border-white/10 bg-zinc-900 px-3 py-1.5 text-center text-xs text-zinc-100 shadow-float",
            missing ? "my-auto" : "mt-auto",
          )}
        >
          {notice}
        </p>
      )}
    </div>
  );
}

/** The desktop at the playhead's moment, over the present one. That stays connected, so that the way back is instant. */
export function Replay({ taskId, children }: { taskId: string; children: ReactNode }): ReactNode {
  const { moment, playing } = usePlayhead();
  return (
    <div className="relative isolate size-full">
      <div inert={moment !== null} className="isolate size-full">
        {children}
      </div>
      {moment && <Recorded {...{ taskId, moment, playing }} />}
    </div>
  );
}
