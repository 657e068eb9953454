import {
  describeTrialSpending,
  type ProviderTrial,
  SCRIPTED_TRIAL_NOTE,
  type TrialStep,
  trialStepLabels,
} from "@deskhand/protocol";
import { clsx } from "clsx";
import { Circle, CircleCheck, CircleMinus, CircleX } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, Banner, Spinner } from "../../ui/index.ts";
import { Warnings } from "./warnings.tsx";

const looks = {
  waiting: { Icon: Circle, colour: "text-muted" },
  passed: { Icon: CircleCheck, colour: "text-success" },
  failed: { Icon: CircleX, colour: "text-danger" },
  skipped: { Icon: CircleMinus, colour: "text-muted" },
};

function Step({ step, activity }: { step: TrialStep; activity: string | null }): ReactNode {
  const { Icon, colour } = looks[step.state];
  const note = step.problem ?? activity;
  return (
    <li className="flex gap-2.5 px-3 py-2">
      <span className={clsx("flex h-5 w-4 shrink-0 items-center justify-center", colour)}>
        {activity ? <Spinner /> : <Icon aria-hidden className="size-4" />}
      </span>
      <div className="min-w-0 flex-1">
        <p className="flex justify-between gap-3">
          <span className={step.seconds === null && !activity ? "text-muted" : "font-medium"}>
            {trialStepLabels[step.name]}
            <span className="sr-only">: {step.state}</span>
          </span>
          {step.seconds !== null && <span className="text-muted tabular-nums">{step.seconds.toFixed(1)} s</span>}
        </p>
        {note && <p className={clsx("mt-0.5 wrap-anywhere", !step.problem && "text-muted")}>{note}</p>}
      </div>
    </li>
  );
}

export function ProviderTrialReport({ report }: { report: ProviderTrial }): ReactNode {
  const next = report.steps.find(({ state }) => state === "waiting");
  return (
    <div className="flex flex-col gap-3">
      <ol aria-label="Steps" aria-live="polite" className="divide-y rounded-lg border">
        {report.steps.map((step) => (
          <Step key={step.name} step={step} activity={step === next ? report.activity : null} />
        ))}
      </ol>
      {report.state === "failed" && report.reply && (
        <p className="text-muted wrap-anywhere">
          The agent said: <q className="text-fg">{report.reply}</q>
        </p>
      )}
      <Warnings warnings={report.warnings} />
      {report.scripted && <Banner>{SCRIPTED_TRIAL_NOTE}</Banner>}
      <p className="flex flex-wrap items-center gap-2 text-muted tabular-nums">
        {report.state !== "running" && (
          <Badge role="status" tone={report.state === "passed" ? "success" : "danger"}>
            {report.state === "passed" ? "Passed" : "Failed"}
          </Badge>
        )}
        {describeTrialSpending(report)}
      </p>
    </div>
  );
}
