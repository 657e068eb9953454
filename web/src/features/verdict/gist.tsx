import type { Task } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { ErrorText, Loading } from "../../ui/index.ts";
import { endsOf } from "./ends.ts";
import { useSummary } from "./use-summary.ts";
import { Verdict } from "./verdict.tsx";

/** A summary in a few lines, for wherever a task can be merged without opening it. */
export function Gist({ task }: { task: Task }): ReactNode {
  const { data: summary, error } = useSummary(task);
  if (error) return <ErrorText error={error} />;
  if (!summary) return <Loading />;
  const { message } = summary.reported;
  return (
    <>
      <Verdict summary={summary} />
      {message && (
        <figure className="rounded-lg border border-dashed border-line-strong px-3 py-2">
          <figcaption className="text-xs font-medium text-muted">What the agent says</figcaption>
          <blockquote className="mt-0.5 wrap-anywhere">{endsOf(message)}</blockquote>
        </figure>
      )}
    </>
  );
}
