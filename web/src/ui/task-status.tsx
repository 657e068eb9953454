import { isPending, plainStatus, type Stage, type Task } from "@deskhand/protocol";
import { clsx } from "clsx";
import {
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CirclePause,
  CircleX,
  FileSearch,
  GitPullRequest,
  type LucideIcon,
  PencilLine,
  Scissors,
} from "lucide-react";
import type { ReactNode } from "react";
import { useWhomItNeeds } from "../data/needs.ts";
import { Badge, type Tone } from "./badge.tsx";

export const stages: Record<Stage, { label: string; tone: Tone; icon: LucideIcon }> = {
  backlog: { label: "Backlog", tone: "neutral", icon: CircleDashed },
  planning: { label: "Planning", tone: "accent", icon: PencilLine },
  plan_review: { label: "Plan review", tone: "warning", icon: FileSearch },
  implementing: { label: "Implementing", tone: "accent", icon: CircleDot },
  code_review: { label: "Code review", tone: "warning", icon: GitPullRequest },
  done: { label: "Done", tone: "success", icon: CircleCheck },
  cancelled: { label: "Cancelled", tone: "neutral", icon: CircleX },
};

const plainStatuses = {
  working: { ...stages.implementing, label: "Working" },
  waiting: { label: "Waiting for you", tone: "warning", icon: CircleAlert },
  finished: { ...stages.done, label: "Finished" },
  failed: { label: "Failed", tone: "danger", icon: CircleX },
  cut_short: { label: "Cut short", tone: "danger", icon: Scissors },
  interrupted: { label: "Interrupted", tone: "neutral", icon: CirclePause },
  stopped: { label: "Stopped", tone: "neutral", icon: CirclePause },
} as const;

/** A task with no repository goes through no stages, so it has a plain status instead. */
export function StageBadge({ task }: { task: Task }): ReactNode {
  const plain = task.branch === null && task.stage === "implementing";
  const { label, tone, icon: Icon } = plain ? plainStatuses[plainStatus(task)] : stages[task.stage];
  const isOthers = useWhomItNeeds(task) !== "you" && label === plainStatuses.waiting.label;
  return (
    <Badge tone={tone} icon={Icon}>
      {isOthers ? "Waiting" : label}
    </Badge>
  );
}

/** What a task is doing, in a word or two. */
export function activityOf(task: Task, whom = "you"): { label: string; tone: Tone } {
  const { sandbox, needs, working, control, outcome, retry, checks } = task;
  if (sandbox.state === "failed") return { label: "Failed", tone: "danger" };
  if (sandbox.state === "restarting") return { label: "Restarting", tone: "warning" };
  if (sandbox.state === "queued") return { label: "Queued", tone: "neutral" };
  if (sandbox.state === "starting") return { label: "Starting", tone: "accent" };
  if (control?.paused) return { label: "Paused", tone: "warning" };
  if (retry) return { label: "Retrying", tone: "warning" };
  if (needs) return { label: `Needs ${whom}`, tone: "warning" };
  if (!working && checks.some(isPending)) return { label: "Checking", tone: "accent" };
  // A view-only link is not told of needs.
  if (sandbox.state !== "stopped" && (outcome === "failed" || outcome === "cut_short")) return plainStatuses[outcome];
  if (sandbox.state === "running")
    return { label: working ? "Working" : "Idle", tone: working ? "success" : "neutral" };
  return { label: { sleeping: "Asleep", stopped: "Stopped", none: "Not started" }[sandbox.state], tone: "neutral" };
}

const dots = {
  neutral: "bg-muted/50",
  accent: "bg-accent",
  success: "bg-success",
  warning: "bg-amber-500",
  danger: "bg-danger",
};

export function Activity({ task, dotOnly }: { task: Task; dotOnly?: boolean }): ReactNode {
  const { label, tone } = activityOf(task, useWhomItNeeds(task));
  return (
    <span
      title={label}
      className={clsx("relative inline-flex items-center gap-1.5 text-xs text-muted", dotOnly ? "shrink-0" : "min-w-0")}
    >
      <span aria-hidden className={clsx("size-1.5 shrink-0 rounded-full", dots[tone])} />
      <span className={dotOnly ? "sr-only" : "max-w-28 truncate"}>{label}</span>
    </span>
  );
}
