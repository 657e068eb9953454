import { checkApi, type CheckLog as Log, type TaskCheck } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "../../data/index.ts";
import { ErrorText, Output, Segmented } from "../../ui/index.ts";

const POLL_MS = 1000;
const MAX_SHOWN = 200_000;

const sides = [
  { value: "task", label: "This task" },
  { value: "base", label: "Base branch" },
] as const;

/** No event announces a log's lines, so one that is under way is asked for what is new. */
function useLog(task: string, { name, state, commit, startedAt }: TaskCheck, base: boolean) {
  return useQuery({
    queryKey: ["check-log", task, name, base, state, commit, startedAt],
    async queryFn({ client, queryKey }) {
      const had = client.getQueryData<Log>(queryKey);
      const query = { base, run: had?.run ?? undefined, end: had?.end };
      const next = await api.call(checkApi.log, { task, check: name, query });
      const follows = had?.run === next.run && had.end + next.text.length === next.end;
      return { ...next, text: ((follows ? had.text : "") + next.text).slice(-MAX_SHOWN) };
    },
    placeholderData: (earlier) => earlier,
    refetchInterval: ({ state }) => state.data?.running === true && POLL_MS,
    gcTime: 0,
  });
}

export function CheckLog({ taskId, check }: { taskId: string; check: TaskCheck }): ReactNode {
  const [side, setSide] = useState<"task" | "base">("task");
  const base = check.failsOnBase && side === "base";
  const { data: log, error } = useLog(taskId, check, base);
  // An exit status is the last line of the log already.
  const reason = check.exitCode === null && check.reason;
  return (
    <div className="flex flex-col gap-2 px-3 pb-3">
      {(reason || check.failsOnBase) && (
        <div className="flex flex-wrap items-center justify-between gap-2 text-xs text-muted wrap-anywhere">
          <p>{reason}</p>
          {check.failsOnBase && <Segmented label="Log shown" value={side} options={sides} onChange={setSide} />}
        </div>
      )}
      {log && (
        <Output
          key={log.run}
          label={`Log of ${check.name}`}
          text={log.text || (log.running ? "Nothing has been printed yet." : "Nothing was printed.")}
          className="max-h-[50dvh] rounded-md border bg-subtle"
        />
      )}
      <ErrorText error={error} />
    </div>
  );
}
