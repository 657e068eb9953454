import { networkApi, type WebHost } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { formatBytes } from "../../data/format/format.ts";
import { useCall } from "../../data/index.ts";
import { Allowed, Badge, Button, ErrorText, TimeAgo } from "../../ui/index.ts";
import { standings } from "./standings.ts";

export const cell = "px-3 py-1.5";
export const figure = `${cell} text-right whitespace-nowrap tabular-nums @max-2xl:hidden`;

export function HostRow({ taskId, row }: { taskId: string; row: WebHost }): ReactNode {
  const { host, standing, rule, connections, refusals, lastRefusal } = row;
  const decide = useCall(networkApi.decide);
  const revoke = useCall(networkApi.revoke);
  const { label, tone } = standings[standing];
  const choose = (decision: "task" | "deny") => () =>
    decide.mutate({ task: taskId, body: { hosts: [host], decision } });
  const action = rule
    ? {
        label: standing === "denied" ? "Lift" : "Revoke",
        run: () => revoke.mutate({ task: taskId, body: { host: rule } }),
      }
    : standing === "registry" || standing === "open"
      ? { label: "Deny", run: choose("deny") }
      : standing !== "pending" && { label: "Allow", run: choose("task") };
  return (
    <tr className="border-b align-baseline">
      <th scope="row" className={`${cell} w-full text-left font-normal`}>
        <code className="wrap-anywhere">{host}</code>
        {rule && rule !== host && <span className="ml-2 text-muted">by {rule}</span>}
        {refusals > 0 && standing !== "denied" && (
          <p className="mt-0.5 text-muted wrap-anywhere">
            {refusals} refused. {lastRefusal}
          </p>
        )}
        <ErrorText error={decide.error ?? revoke.error} />
      </th>
      <td className={cell}>
        <Badge tone={tone}>{label}</Badge>
      </td>
      <td className={figure}>{connections}</td>
      <td className={figure}>{formatBytes(row.sentBytes)}</td>
      <td className={figure}>{formatBytes(row.receivedBytes)}</td>
      <td className={`${figure} text-muted`}>
        <TimeAgo at={row.lastAt} />
      </td>
      <td className="h-10 py-1.5 pr-3 text-right">
        {action && (
          <Allowed to="work">
            <Button
              size="sm"
              aria-label={`${action.label} ${rule ?? host}`}
              busy={decide.isPending || revoke.isPending}
              onClick={action.run}
            >
              {action.label}
            </Button>
          </Allowed>
        )}
      </td>
    </tr>
  );
}
