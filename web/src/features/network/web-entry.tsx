import type { Entry } from "@deskhand/protocol";
import { Globe } from "lucide-react";
import { type ReactNode, use } from "react";
import { useNameOf } from "../../data/index.ts";
import { ReadOnly } from "../../data/read-only.ts";
import { AskCard } from "../../ui/index.ts";
import { HostChoice } from "./host-choice.tsx";
import { standings } from "./standings.ts";

export function WebEntry({ taskId, entry }: { taskId: string; entry: Extract<Entry, { kind: "web" }> }): ReactNode {
  const waiting = entry.hosts.flatMap(({ host, decision }) => (decision ? [] : host));
  const readOnly = use(ReadOnly);
  const nameOf = useNameOf();
  const open = waiting.length > 0 && !readOnly;
  return (
    <AskCard open={open} icon={Globe} title={open ? "The sandbox asks to reach" : "The sandbox asked to reach"}>
      {entry.hosts.map(
        ({ host, decision, by }) =>
          (decision || readOnly) && (
            <p key={host} className="flex flex-wrap items-baseline justify-between gap-x-3 text-xs">
              <code className="wrap-anywhere">{host}</code>
              <span className="text-muted">
                {standings[decision === "deny" ? "denied" : (decision ?? "pending")].label}
                {nameOf(by) && `, by ${nameOf(by)}`}
              </span>
            </p>
          ),
      )}
      {open && <HostChoice taskId={taskId} hosts={waiting} />}
    </AskCard>
  );
}
