import { describeUnmetChecks, shortId, type Task, type TaskCheck } from "@deskhand/protocol";
import { ChevronRight, ListChecks } from "lucide-react";
import { type ReactNode, useState } from "react";
import { hasEnded, useProject } from "../../data/index.ts";
import { Banner, Empty, LinkButton, Pending, ScrollRegion, TimeAgo } from "../../ui/index.ts";
import { paths, useSearchParam } from "../../ui/navigation/index.ts";
import { ReviewBar } from "../comments/review-bar.tsx";
import { CheckActions } from "./check-actions.tsx";
import { CheckLine } from "./check-line.tsx";
import { CheckLog } from "./check-log.tsx";

/** Until the reader chooses, a log is open while there is something to watch or to mend. */
function Row({ taskId, check, first }: { taskId: string; check: TaskCheck; first: boolean }): ReactNode {
  const [linked] = useSearchParam("check");
  const [chosen, setChosen] = useState<boolean | null>(linked === check.name || null);
  const open = chosen ?? (check.state !== "passed" && (check.state !== "queued" || first));
  return (
    <li>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setChosen(!open)}
        className="group flex w-full items-center gap-2 px-3 py-2.5 text-left -outline-offset-2 hover:bg-subtle"
      >
        <ChevronRight aria-hidden className="size-3.5 shrink-0 text-muted group-aria-expanded:rotate-90" />
        <CheckLine check={check} />
      </button>
      {open && <CheckLog taskId={taskId} check={check} />}
    </li>
  );
}

function Provenance({ checks }: { checks: TaskCheck[] }): ReactNode {
  const commits = Object.values(checks[0]?.commits ?? {}).map(shortId);
  const endedAt = checks.at(-1)?.endedAt;
  return (
    <p className="border-b px-3 py-2 text-xs text-muted">
      On <code className="text-fg">{commits.join(", ")}</code>, in a new sandbox that the agent cannot reach
      {endedAt && (
        <>
          , <TimeAgo at={endedAt} />
        </>
      )}
    </p>
  );
}

export function ChecksTab({ task }: { task: Task }): ReactNode {
  const { data: project, error, refetch } = useProject(task.projectId);
  if (!project) return <Pending error={error} onRetry={refetch} />;
  const { checks } = task;
  const wanted = hasEnded(task) ? checks : project.settings.checks;
  if (wanted.length === 0) {
    const add = <LinkButton href={paths.projectSettings(project.id, "checks")}>Set up checks</LinkButton>;
    return (
      <Empty icon={ListChecks} title="Nothing was checked" action={add}>
        Name the project's tests, linter or build, and Deskhand runs them on each commit under review.
      </Empty>
    );
  }
  return (
    <>
      {checks.length === 0 ? (
        <Empty icon={ListChecks} title="No results yet">
          The checks run when a turn ends with new commits.
        </Empty>
      ) : (
        <ScrollRegion aria-label="Checks" className="min-h-0 flex-1 overflow-y-auto -outline-offset-2">
          <Provenance checks={checks} />
          {checks.some(({ stale }) => stale) && (
            <Banner className="m-2">The branch or the project's checks have changed since these ran.</Banner>
          )}
          <ul className="divide-y border-b">
            {checks.map((check, index) => (
              <Row key={task.id + check.name} taskId={task.id} check={check} first={index === 0} />
            ))}
          </ul>
        </ScrollRegion>
      )}
      <ReviewBar status={describeUnmetChecks(wanted, checks) ?? "All checks passed."} error={null}>
        <CheckActions task={task} />
      </ReviewBar>
    </>
  );
}
