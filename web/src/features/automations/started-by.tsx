import type { Task } from "@deskhand/protocol";
import { CalendarClock } from "lucide-react";
import type { ReactNode } from "react";
import { Link, paths } from "../../ui/navigation/index.ts";

/** The automation that started a task, if one did. */
export function StartedBy({ task: { projectId, automation } }: { task: Task }): ReactNode {
  if (!automation) return null;
  return (
    <Link
      href={paths.automations(projectId, automation.id)}
      title={`Started by the automation ${automation.name}`}
      className="flex max-w-48 min-w-0 items-center gap-1 text-xs text-muted hover:text-fg"
    >
      <CalendarClock role="img" aria-hidden={false} aria-label="Started by" className="size-3 shrink-0" />
      <span className="truncate">{automation.name}</span>
    </Link>
  );
}
