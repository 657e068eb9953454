import { type Task, taskApi } from "@deskhand/protocol";
import { clsx } from "clsx";
import { HardDrive, Hourglass, Play } from "lucide-react";
import { memo, type ReactNode } from "react";
import { formatBytes } from "../../data/format/format.ts";
import { useMe } from "../../data/index.ts";
import { Activity, CallButton, TimeAgo, tones } from "../../ui/index.ts";
import { Link, paths, type TaskTab } from "../../ui/navigation/index.ts";
import { ChecksMark } from "../checks/looks.tsx";
import { PullBadges } from "../forges/pull-badges.tsx";
import { CardMenu } from "./card-menu.tsx";
import { isOpen } from "./columns.ts";
import { Progress } from "./progress.tsx";

const tabs: Partial<Record<Task["stage"], TaskTab>> = { plan_review: "plan", code_review: "summary", done: "summary" };

/** The one line that says what is happening. */
function Doing({ task }: { task: Task }): ReactNode {
  const { needs, sandbox, checklist } = task;
  if (needs) {
    return (
      <div className={clsx("rounded px-1.5 py-1 text-xs", tones[needs.kind === "failure" ? "danger" : "warning"])}>
        <p className="line-clamp-3 wrap-anywhere">{needs.text}</p>
      </div>
    );
  }
  const booting = ["queued", "starting", "restarting"].includes(sandbox.state);
  const waiting = task.waiting ?? task.retry?.reason ?? (booting ? sandbox.reason : null);
  if (waiting) {
    return (
      <p className="flex gap-1.5 text-xs text-muted wrap-anywhere">
        <Hourglass aria-hidden className="mt-0.5 size-3 shrink-0" />
        {waiting}
      </p>
    );
  }
  return (
    <>
      {checklist?.current && <p className="truncate text-xs">{checklist.current}</p>}
      {task.latestAction && <p className="truncate font-mono text-[11px]/4 text-muted">{task.latestAction}</p>}
    </>
  );
}

export const Card = memo(function Card({ task, waitsFor }: { task: Task; waitsFor: string }): ReactNode {
  const backlog = task.stage === "backlog";
  const assignee = useMe().data?.team ? task.assignee?.name : undefined;
  return (
    <li className="group relative flex flex-col gap-1.5 rounded-lg border bg-raised px-3 py-2.5 shadow-xs hover:border-line-strong">
      <div className="flex flex-col-reverse gap-1">
        <Link
          data-card
          href={paths.task(task.id, task.branch ? tabs[task.stage] : undefined)}
          className="line-clamp-3 font-medium outline-none wrap-anywhere after:absolute after:inset-0 after:rounded-lg after:outline-accent focus-visible:after:outline-2"
        >
          {task.title}
        </Link>
        <div className="flex items-center gap-2 text-xs text-muted">
          <span className="tabular-nums">#{task.number}</span>
          {isOpen(task) && !backlog && <Activity task={task} />}
          <span className="ml-auto" />
          <CardMenu task={task} />
        </div>
      </div>
      {isOpen(task) && <Doing task={task} />}
      {isOpen(task) && <ChecksMark task={task} />}
      <PullBadges task={task} />
      {backlog && waitsFor && !task.waiting && <p className="text-xs text-muted">After {waitsFor}</p>}
      {task.checklist && isOpen(task) && <Progress checklist={task.checklist} />}
      <div className="flex items-center justify-between gap-2 text-xs text-muted">
        <TimeAgo at={task.updatedAt} className="shrink-0" />
        {assignee && (
          <span title={`Assigned to ${assignee}`} className="mr-auto truncate">
            {assignee}
          </span>
        )}
        {task.sandbox.diskBytes ? (
          <span className="flex shrink-0 items-center gap-1">
            <HardDrive role="img" aria-hidden={false} aria-label="Disk use" className="size-3" />
            {formatBytes(task.sandbox.diskBytes)}
          </span>
        ) : null}
        {backlog && !task.waiting && (
          <CallButton
            size="sm"
            icon={Play}
            aria-label={`Start #${task.number}`}
            className="relative"
            route={taskApi.start}
            input={{ task: task.id }}
          >
            Start
          </CallButton>
        )}
      </div>
    </li>
  );
});
