import type { Task } from "@deskhand/protocol";
import { memo, type ReactNode, useMemo } from "react";
import { usePlace } from "../../ui/navigation/index.ts";
import { Thread } from "../thread/thread.tsx";
import type { Moments } from "../thread/use-moment.ts";
import { usePlayhead } from "./playhead.tsx";
import { useCue, useRecording } from "./queries.ts";

/** The playhead moves many times for each entry that it reaches. */
const SteadyThread = memo(Thread);

/** A task's thread, which moves with its playhead. */
export function FollowingThread({ task }: { task: Task }): ReactNode {
  const { moment, go } = usePlayhead();
  const { seq } = useCue(task.id, moment);
  // From another pane, a stray click must not take the reader away.
  const onDesktop = ["", "desktop"].includes(usePlace().view);
  const picks = Boolean(useRecording(task.id)?.startedAt) && onDesktop;
  const moments = useMemo(
    (): Moments => ({ seq, pick: picks ? (at, seq) => go({ at, seq }) : undefined, leave: () => go(null) }),
    [seq, picks, go],
  );
  return <SteadyThread task={task} moments={moments} />;
}
