import { type Check, type PullRequest, plural, pullApi, pullName, type Task } from "@deskhand/protocol";
import { clsx } from "clsx";
import { ChevronDown, RefreshCw, Send } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCall } from "../../data/index.ts";
import { Allowed, Banner, Button, CallButton, IconButton, inks, toast } from "../../ui/index.ts";
import { OpenPullButton } from "./open-pull-dialog.tsx";
import { checkLooks, OutLink, PullStanding } from "./pull-badges.tsx";

function CheckRow({ check: { name, state, summary, url } }: { check: Check }): ReactNode {
  const { icon: Icon, tone } = checkLooks[state];
  return (
    <li className="flex min-h-6 items-center gap-1.5">
      <Icon role="img" aria-hidden={false} aria-label={state} className={clsx("size-3.5 shrink-0", inks[tone])} />
      <OutLink href={url} className="max-w-[60%] shrink-0 truncate leading-6">
        {name}
      </OutLink>
      <span className="truncate text-muted">{summary}</span>
    </li>
  );
}

function PullRow({ task, pull }: { task: Task; pull: PullRequest }): ReactNode {
  const [expanded, setExpanded] = useState(false);
  const refresh = useCall(pullApi.refresh, { onError: toast.error });
  const open = pull.state === "open";
  const shown = open ? pull.checks.filter(({ state }) => expanded || state === "failed") : [];
  const said = pull.stuck && task.needs?.kind === "pull_request";
  return (
    <li className="px-3 py-1">
      <div className="flex min-h-7 flex-wrap items-center gap-x-2">
        <PullStanding pull={pull} />
        <span className="ml-auto flex items-center gap-1">
          {open && pull.rounds > 0 && (
            <span className="mr-1 text-xs text-muted">{plural(pull.rounds, "round")} of feedback</span>
          )}
          {open && pull.checks.some(({ state }) => state !== "failed") && (
            <Button variant="ghost" size="sm" aria-expanded={expanded} onClick={() => setExpanded(!expanded)}>
              All checks
              <ChevronDown aria-hidden className={clsx("size-3.5", expanded && "rotate-180")} />
            </Button>
          )}
          {pull.state !== "merged" && (
            <Allowed to="work">
              <IconButton
                icon={RefreshCw}
                label={`Ask the forge about ${pullName(pull)} now`}
                busy={refresh.isPending}
                onClick={() => refresh.mutate({ task: task.id })}
              />
            </Allowed>
          )}
        </span>
      </div>
      {shown.length > 0 && (
        <ul aria-label={`Checks of ${pullName(pull)}`} className="pb-1 text-xs">
          {shown.map((check, index) => (
            <CheckRow key={index} check={check} />
          ))}
        </ul>
      )}
      {pull.problem && !said && <p className="pb-1 text-xs text-warning wrap-anywhere">{pull.problem}</p>}
    </li>
  );
}

/** A task's pull requests, and what they need of a person. */
export function PullPanel({ task }: { task: Task }): ReactNode {
  const { pullRequests, needs } = task;
  if (pullRequests.length === 0) return null;
  const isTroubled = pullRequests.some(({ held, stuck, state }) => held || stuck || state === "closed");
  const actions = (
    <>
      {pullRequests.some(({ held }) => held) && (
        <CallButton size="sm" variant="primary" icon={Send} route={pullApi.release} input={{ task: task.id }}>
          Send to the agent
        </CallButton>
      )}
      {pullRequests.some(({ state }) => state === "closed") && <OpenPullButton task={task} size="sm" />}
    </>
  );
  return (
    <>
      <ul aria-label="Pull requests" className="divide-y rounded-lg border">
        {pullRequests.map((pull) => (
          <PullRow key={pull.repository} task={task} pull={pull} />
        ))}
      </ul>
      {needs?.kind === "pull_request" && (
        <Banner tone={isTroubled ? "warning" : "accent"} actions={actions}>
          {needs.text}
        </Banner>
      )}
    </>
  );
}
