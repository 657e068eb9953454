import { isPending, type Task, type TaskCheck } from "@deskhand/protocol";
import { clsx } from "clsx";
import { CircleAlert, CircleCheck, CircleDashed, CircleX, History, Loader, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, inks, type Tone } from "../../ui/index.ts";

interface Look {
  label: string;
  tone: Tone;
  icon: LucideIcon;
}

/** The gravest first. */
const looks = {
  failed: { label: "Failed", tone: "danger", icon: CircleX },
  error: { label: "Could not run", tone: "danger", icon: CircleAlert },
  running: { label: "Running", tone: "accent", icon: Loader },
  queued: { label: "Queued", tone: "neutral", icon: CircleDashed },
  stale: { label: "Out of date", tone: "neutral", icon: History },
  inherited: { label: "Fails on the base too", tone: "warning", icon: CircleX },
  passed: { label: "Passed", tone: "success", icon: CircleCheck },
} satisfies Record<string, Look>;

export function lookOf({ state, stale, failsOnBase }: TaskCheck): Look {
  return looks[stale ? "stale" : state === "failed" && failsOnBase ? "inherited" : state];
}

export function CheckIcon({ check }: { check: TaskCheck }): ReactNode {
  const look = lookOf(check);
  const turning = look === looks.running && "animate-spin";
  return <look.icon aria-hidden className={clsx("size-4 shrink-0", inks[look.tone], turning)} />;
}

export const isChecking = ({ checks }: Task): boolean => checks.some((check) => isPending(check) && !check.stale);

/** How many have passed, as in "1/2". */
export function tallyOf({ checks }: Task): string | null {
  const passed = checks.filter((check) => lookOf(check) === looks.passed);
  return checks.length > 0 ? `${passed.length}/${checks.length}` : null;
}

/** All of a task's checks as one small mark, for a card. */
export function ChecksMark({ task }: { task: Task }): ReactNode {
  const worst = Object.values<Look>(looks).find((look) => task.checks.some((check) => lookOf(check) === look));
  if (!worst) return null;
  const title = task.checks.map((check) => `${check.name}: ${lookOf(check).label}`).join("\n");
  return (
    <Badge tone={worst.tone} icon={worst.icon} title={title} className="self-start">
      {worst === looks.stale ? "Checks out of date" : `Checks ${tallyOf(task)}`}
    </Badge>
  );
}
