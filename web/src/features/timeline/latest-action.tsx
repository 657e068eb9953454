import type { Task } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { shortPath } from "../../data/format/format.ts";
import { describeMoment } from "./describe.ts";
import { usePlayhead } from "./playhead.tsx";
import { useCue, useStretches } from "./queries.ts";

/** What the agent is doing or, in the past, the time and what it had last done by then. */
export function LatestAction({ task }: { task: Task }): ReactNode {
  const { moment } = usePlayhead();
  const { action } = useCue(task.id, moment);
  const stretches = useStretches(task.id);
  if (!moment) return task.working && (task.checklist?.current ?? task.latestAction);
  return (
    <>
      <time dateTime={new Date(moment.at).toISOString()} className="mr-3 font-medium text-fg tabular-nums">
        {describeMoment(stretches, moment.at)}
      </time>
      <span className="font-mono">{action && shortPath(action)}</span>
    </>
  );
}
