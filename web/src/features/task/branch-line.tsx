import type { Task } from "@deskhand/protocol";
import { ArrowRight, GitBranch } from "lucide-react";
import type { ReactNode } from "react";

/** The task's branch and the one that it merges into. About has them in full where there is no room. */
export function BranchLine({ task: { branch, base } }: { task: Task }): ReactNode {
  return (
    <p
      title={`Working branch: ${branch}, from ${base}`}
      className="flex min-w-0 items-center gap-1 text-xs text-muted max-sm:hidden"
    >
      <GitBranch aria-hidden className="size-3 shrink-0" />
      <code className="truncate select-all">{branch}</code>
      {base && (
        <span className="flex max-w-3/5 shrink-0 items-center gap-1">
          <ArrowRight aria-label="merges into" role="img" className="size-3 shrink-0" />
          <code className="truncate">{base}</code>
        </span>
      )}
    </p>
  );
}
