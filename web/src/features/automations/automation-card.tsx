import {
  type Automation,
  automationApi,
  describeTriggers,
  formatInZone,
  type SavedAutomation,
} from "@deskhand/protocol";
import { ChevronDown, ChevronRight, Play } from "lucide-react";
import { type ReactNode, useId } from "react";
import { useAllowed, useCall, useMe } from "../../data/index.ts";
import { Badge, Banner, Button, CallButton, toast } from "../../ui/index.ts";
import { AutomationMenu } from "./automation-menu.tsx";
import { RunBadge, RunList } from "./run-list.tsx";

interface Props {
  automation: Automation;
  /** Its runs are shown. */
  open: boolean;
  onOpen(open: boolean): void;
  onSaved(saved: SavedAutomation): void;
}

export function AutomationCard({ automation, open, onOpen, onSaved }: Props): ReactNode {
  const { name, paused, problem, nextRuns, timezone, lastRun, waiting, address } = automation;
  const place = { project: automation.projectId, automation: automation.id };
  const mayRun = useAllowed("work");
  const isTeam = useMe().data?.team;
  const run = useCall(automationApi.run, { onError: toast.error, onSuccess: () => onOpen(true) });
  const heading = useId();
  const resume = (
    <CallButton size="sm" route={automationApi.resume} input={place}>
      Resume
    </CallButton>
  );
  return (
    <section aria-labelledby={heading} className="rounded-lg border">
      <div className="flex flex-col gap-2 p-3">
        <div className="flex items-center gap-2">
          <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2">
            <h2 id={heading} className="min-w-0 text-base font-semibold wrap-anywhere">
              {name}
            </h2>
            {paused && <Badge tone="warning">Paused</Badge>}
          </div>
          {mayRun && (
            <Button size="sm" icon={Play} busy={run.isPending} onClick={() => run.mutate({ ...place, body: {} })}>
              Run now
            </Button>
          )}
          {mayRun && <AutomationMenu automation={automation} onSaved={onSaved} />}
        </div>
        <p className="line-clamp-3 whitespace-pre-line wrap-anywhere">{automation.prompt}</p>
        <div className="text-xs text-muted wrap-anywhere">
          <p>{describeTriggers(automation)}</p>
          {nextRuns[0] && <p>Next: {formatInZone(nextRuns[0], timezone)}</p>}
          {address && (
            <p>
              Address: <code className="select-all">{address}</code>
            </p>
          )}
          {isTeam && <p>Acts as {automation.maker.name}</p>}
        </div>
        {paused && (
          <Banner tone="warning" actions={resume}>
            {paused}
          </Banner>
        )}
        {problem && <Banner tone="danger">{problem}</Banner>}
      </div>
      <div className="flex items-center gap-2 border-t px-1.5 py-1 text-xs text-muted">
        <Button
          variant="ghost"
          size="sm"
          icon={open ? ChevronDown : ChevronRight}
          aria-expanded={open}
          onClick={() => onOpen(!open)}
        >
          Runs
        </Button>
        {!open && lastRun && <RunBadge run={lastRun} />}
        {waiting > 0 && <span>{waiting} waiting</span>}
      </div>
      {open && <RunList automation={automation} />}
    </section>
  );
}
