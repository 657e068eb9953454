import { type AutomationSettings, automationApi, formatInZone } from "@deskhand/protocol";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, messageOf } from "../../data/index.ts";
import { Field, Input } from "../../ui/index.ts";

type Schedule = { cron: string } & Pick<AutomationSettings, "timezone">;
type Props = Schedule & { projectId: string; onChange(change: Partial<Schedule>): void };

const COMMON = ["0 3 * * *", "0 9 * * 1-5", "0 6 * * 1", "0 * * * *", "0 6 1 * *"];
const ZONES = ["UTC", ...Intl.supportedValuesOf("timeZone").filter((zone) => zone !== "UTC")];

/** The server reads the schedule, so that what is shown here is what will happen. */
export function ScheduleFields({ projectId, cron, timezone, onChange }: Props): ReactNode {
  const query = { cron: cron.trim(), timezone: timezone.trim() };
  const isFilled = query.cron !== "" && query.timezone !== "";
  const { data, error } = useQuery({
    queryKey: ["schedule", query],
    queryFn: async () => ({ ...query, ...(await api.call(automationApi.schedule, { project: projectId, query })) }),
    enabled: isFilled,
    placeholderData: keepPreviousData,
  });
  return (
    <div className="flex flex-col gap-2">
      <div className="grid gap-3 sm:grid-cols-2">
        <Field label="Schedule" hint="Minute hour day month weekday">
          <Input
            required
            spellCheck={false}
            className="font-mono"
            suggestions={COMMON}
            value={cron}
            onChange={({ target }) => onChange({ cron: target.value })}
          />
        </Field>
        <Field label="Time zone">
          <Input
            required
            spellCheck={false}
            suggestions={ZONES}
            value={timezone}
            onChange={({ target }) => onChange({ timezone: target.value })}
          />
        </Field>
      </div>
      <div role="status" className="min-h-20 rounded-md bg-subtle px-2.5 py-2 text-xs wrap-anywhere">
        {error && <p className="text-danger">{messageOf(error)}</p>}
        {isFilled && data && (
          <>
            <p className="font-medium">{data.schedule}. The next runs:</p>
            <ol aria-label="Next runs" className="text-muted tabular-nums">
              {data.nextRuns.slice(0, 3).map((at) => (
                <li key={at}>{formatInZone(at, data.timezone)}</li>
              ))}
            </ol>
          </>
        )}
      </div>
    </div>
  );
}
