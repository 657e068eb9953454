import { pathOf, recordingApi, type Task, timelineApi } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, keys } from "../../data/index.ts";
import { Link, paths } from "../../ui/navigation/index.ts";
import { Part } from "./part.tsx";

interface Clip {
  from: number;
  source: string;
}

async function findClip(task: string): Promise<Clip | null> {
  const { browsing } = await api.call(timelineApi.browsing, { task });
  if (!browsing) return null;
  const query = { from: new Date(browsing.from).toISOString(), to: new Date(browsing.to).toISOString() };
  const { segments } = await api.call(recordingApi.segments, { task, query });
  if (segments.length === 0) return null;
  // The last part only makes the browser ask again once the recording has caught up.
  const lastMs = segments.at(-1)?.durationMs;
  return { from: browsing.from, source: pathOf(recordingApi.video, { task, query: { ...query, lastMs } }) };
}

/** The agent's last use of its browser, if that was recorded. It is not renewed while the agent works. */
export function BrowserClip({ task: { id, working } }: { task: Task }): ReactNode {
  const { data: clip } = useQuery({
    queryKey: [...keys.recording(id), "clip"],
    queryFn: () => findClip(id),
    enabled: !working,
  });
  if (!clip) return null;
  return (
    <Part title="In the browser" note="Recorded from the agent's desktop">
      <video
        controls
        muted
        loop
        playsInline
        autoPlay={!matchMedia("(prefers-reduced-motion: reduce)").matches}
        src={clip.source}
        onLoadedMetadata={({ currentTarget: video }) => {
          // A clip that stands still shows its result, and not the moment before the browser opened.
          if (!video.autoplay) video.currentTime = video.duration - 0.1;
        }}
        aria-label="The agent's last use of the browser"
        className="mb-1.5 w-full rounded-lg bg-zinc-950 ring-1 ring-line-strong"
      />
      <Link href={paths.moment(id, clip.from)} className="text-xs text-accent underline">
        Open it in the timeline
      </Link>
    </Part>
  );
}
