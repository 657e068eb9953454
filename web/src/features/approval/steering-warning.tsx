import type { Task } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { useApprovals } from "./approval-banner.tsx";

/** For someone whose approval is required and would count, beside what would end that. */
export function SteeringWarning({
  task,
  deed,
  className = "text-warning",
}: {
  task: Task;
  deed: string;
  className?: string;
}): ReactNode {
  const { standing } = useApprovals(task);
  if (!standing?.required || standing.refusal !== null) return null;
  return <p className={`text-xs ${className}`}>If you {deed}, you steer the task and cannot approve its changes.</p>;
}
