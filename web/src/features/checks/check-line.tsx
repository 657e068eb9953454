import type { TaskCheck } from "@deskhand/protocol";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import { formatWait } from "../../data/format/format.ts";
import { inks, useNow } from "../../ui/index.ts";
import { CheckIcon, lookOf } from "./looks.tsx";

function Elapsed({ since }: { since: string }): ReactNode {
  return formatWait(Math.max(0, useNow(1000) - Date.parse(since)));
}

/** A check on one line: the contents of a row that leads to its log. */
export function CheckLine({ check }: { check: TaskCheck }): ReactNode {
  const { name, command, state, startedAt, endedAt } = check;
  const { label, tone } = lookOf(check);
  return (
    <>
      <CheckIcon check={check} />
      <span className="min-w-0 font-medium wrap-anywhere">{name}</span>
      <span className="@container min-w-0 flex-1">
        <code title={command} className="block truncate text-xs text-muted @max-[5rem]:hidden">
          {command}
        </code>
      </span>
      <span className={clsx("shrink-0 text-xs font-medium", inks[tone])}>{label}</span>
      <span className="min-w-8 shrink-0 text-right text-xs text-muted tabular-nums">
        {startedAt && endedAt && formatWait(Date.parse(endedAt) - Date.parse(startedAt))}
        {startedAt && state === "running" && <Elapsed since={startedAt} />}
      </span>
    </>
  );
}
