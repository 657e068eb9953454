import {
  type Automation,
  type AutomationRun,
  automationApi,
  type RunState,
  runLabels,
  triggerLabels,
} from "@deskhand/protocol";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, keys, useAllowed } from "../../data/index.ts";
import { Badge, Button, CallButton, RemoveButton, RowList, TimeAgo, type Tone } from "../../ui/index.ts";
import { Link, paths } from "../../ui/navigation/index.ts";

const FIRST = 10;
const MOST = 1000;

const tones: Partial<Record<RunState, Tone>> = {
  working: "accent",
  review: "warning",
  finished: "success",
  failed: "danger",
};

export function RunBadge({ run: { state, times } }: { run: AutomationRun }): ReactNode {
  return <Badge tone={tones[state]}>{runLabels[state] + (times > 1 ? ` ${times} times` : "")}</Badge>;
}

interface Props {
  automation: Automation;
}

function Run({ automation, run }: Props & { run: AutomationRun }): ReactNode {
  const { state, task, reason, source } = run;
  const mayRun = useAllowed("work");
  const place = { project: automation.projectId, automation: automation.id, run: run.id };
  return (
    <li className="flex flex-wrap items-start gap-x-3 gap-y-1 px-3 py-2">
      <span className="flex w-28 shrink-0">
        <RunBadge run={run} />
      </span>
      <div className="min-w-0 flex-1 wrap-anywhere max-sm:order-last max-sm:basis-full">
        {task && (
          <Link href={paths.task(task.id)} className="font-medium hover:underline">
            #{task.number} {task.title}
          </Link>
        )}
        {reason && <p className="line-clamp-3 text-xs/5 text-muted">{reason}</p>}
      </div>
      <div className="ml-auto flex h-5 shrink-0 items-center gap-2 text-xs text-muted">
        {run.repeatable && (
          <CallButton size="sm" route={automationApi.again} input={place}>
            Run again
          </CallButton>
        )}
        {mayRun && state === "waiting" && (
          <RemoveButton
            label="Drop this run"
            description="It will never start, and what its trigger brought is deleted."
            confirmLabel="Drop run"
            onConfirm={() => api.call(automationApi.drop, place)}
          />
        )}
        {source ? (
          <a href={source} target="_blank" rel="noreferrer" className="underline hover:text-fg">
            {triggerLabels[run.trigger]}
          </a>
        ) : (
          <span>{triggerLabels[run.trigger]}</span>
        )}
        <TimeAgo at={run.createdAt} />
      </div>
    </li>
  );
}

export function RunList({ automation }: Props): ReactNode {
  const { id, projectId, name } = automation;
  const [limit, setLimit] = useState(FIRST);
  const runs = useQuery({
    queryKey: [...keys.automations(projectId), id, limit],
    queryFn: () => api.call(automationApi.runs, { project: projectId, automation: id, query: { limit } }),
    placeholderData: keepPreviousData,
  });
  return (
    <div className="border-t">
      <RowList query={runs} label={`Runs of ${name}`} empty="It has not run yet.">
        {(run) => <Run key={run.id} automation={automation} run={run} />}
      </RowList>
      {runs.data?.length === limit && limit < MOST && (
        <Button variant="ghost" size="sm" className="m-1.5" onClick={() => setLimit(limit * 10)}>
          Show older runs
        </Button>
      )}
    </div>
  );
}
