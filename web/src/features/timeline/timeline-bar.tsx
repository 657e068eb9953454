import type { Recording, Task } from "@deskhand/protocol";
import { clsx } from "clsx";
import { Pause, Play, SkipForward, VideoOff } from "lucide-react";
import { type MouseEvent, type ReactNode, useMemo } from "react";
import { messageOf } from "../../data/index.ts";
import { Button, IconButton } from "../../ui/index.ts";
import { SPEEDS, usePlayhead } from "./playhead.tsx";
import { useRecording, useTimeline } from "./queries.ts";
import { RecordingMenu } from "./recording-menu.tsx";
import { scaleOf } from "./scale.ts";
import { Track } from "./track.tsx";
import { togglePlaying } from "./use-keys.ts";

const states = {
  recording: { label: "Recording", title: "The desktop is being recorded" },
  paused: { label: "Recording paused", title: "Recording is paused while a person has control" },
  failed: { label: "Not recording", title: "The recorder failed, and will be tried again" },
  unsupported: {
    label: "Not recording",
    title: "This sandbox was started before Deskhand could record. Stop the task, and resume it",
  },
};

function Dot({ on }: { on: boolean }): ReactNode {
  return <span aria-hidden className={clsx("size-2 shrink-0 rounded-full", on ? "bg-danger-solid" : "bg-muted")} />;
}

/** Says whether the desktop is being recorded and, from the past, leads back. Its width is fixed, so that the bar's is. */
function Present({ task }: { task: Task }): ReactNode {
  const { moment, go } = usePlayhead();
  const state = task.recording && states[task.recording];
  const label = task.sandbox.state === "running" ? "Live" : "Now";
  const dot = state && <Dot on={task.recording === "recording"} />;
  function leave({ currentTarget }: MouseEvent): void {
    // The button is about to go, and would take the keyboard's place with it.
    currentTarget.parentElement?.querySelector<HTMLElement>("[role=slider]")?.focus();
    go(null);
  }
  return moment ? (
    <Button size="sm" aria-keyshortcuts="Escape" title={state?.title} className="w-30" onClick={leave}>
      {dot || <SkipForward aria-hidden className="size-3.5" />}
      Back to {label.toLowerCase()}
    </Button>
  ) : (
    <span role="status" title={state?.title} className="flex h-7 w-30 shrink-0 items-center justify-center gap-1.5">
      {dot}
      {state?.label ?? label}
    </span>
  );
}

function whyNone(task: Task, recording: Recording | undefined): string | null | undefined {
  if (task.recording === "recording" || recording?.startedAt) return null;
  return task.recording ? `${states[task.recording].title}.` : recording?.note;
}

/** The timeline under a desktop or, where there is no recording, the reason. */
export function TimelineBar({ task }: { task: Task }): ReactNode {
  const { data: timeline, error } = useTimeline(task.id);
  const recording = useRecording(task.id);
  const playhead = usePlayhead();
  const { moment, playing, speed, setSpeed } = playhead;
  const scale = useMemo(() => scaleOf(timeline?.stretches ?? []), [timeline]);
  const note = timeline ? whyNone(task, recording) : error && `The timeline could not be loaded. ${messageOf(error)}`;
  const row = "flex min-h-10 items-center gap-x-1 text-xs text-muted max-lg:px-2";

  if (!timeline?.stretches.length || !recording || (note && !moment)) {
    return (
      <div className={row}>
        {note && <VideoOff aria-hidden className="mx-1 size-3.5 shrink-0" />}
        <p className="flex-1">{note}</p>
        {(moment || task.recording === "recording") && <Present task={task} />}
      </div>
    );
  }
  return (
    <section aria-label="Recording" className={clsx(row, "max-sm:flex-wrap sm:items-end")}>
      <IconButton
        icon={playing ? Pause : Play}
        label={playing ? "Pause" : "Play"}
        aria-keyshortcuts="K"
        disabled={!recording.startedAt}
        onClick={() => togglePlaying(playhead, scale)}
      />
      <Button
        size="sm"
        variant="ghost"
        aria-label={`Speed: ${speed}×`}
        title="Change the speed"
        className="w-8 px-0! tabular-nums max-sm:mr-auto"
        onClick={() => setSpeed(SPEEDS[SPEEDS.indexOf(speed) + 1] ?? 1)}
      >
        {speed}×
      </Button>
      <Track taskId={task.id} {...{ timeline, scale }} />
      <Present task={task} />
      <RecordingMenu taskId={task.id} stretches={timeline.stretches} />
    </section>
  );
}
