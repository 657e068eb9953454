import { type Entry, type PermissionDecision, permissionApi, permissionState, type Task } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { ShieldQuestion } from "lucide-react";
import type { ReactNode } from "react";
import { api, useAllowed, useCall, useNameOf } from "../../data/index.ts";
import { AskCard, Button, ErrorText, Spinner } from "../../ui/index.ts";
import { ReplyField } from "../composer/reply-field.tsx";

type Request = Extract<Entry, { kind: "permission" }>;

const choices: { decision: PermissionDecision; label: string }[] = [
  { decision: "allow", label: "Allow" },
  { decision: "allow_turn", label: "Allow all this turn" },
  { decision: "deny", label: "Deny" },
];

/** Whole and as it is, never folded or drawn as a terminal would: this is what the person agrees to. */
function Command({ text }: { text: string }): ReactNode {
  return (
    <pre className="rounded-md border bg-surface px-2.5 py-2 text-xs whitespace-pre-wrap wrap-anywhere">{text}</pre>
  );
}

function Choices({ taskId, seq, size }: { taskId: string; seq: number; size?: "sm" }): ReactNode {
  const decide = useCall(permissionApi.decide);
  return (
    <div>
      <div className="flex flex-wrap gap-1.5">
        {choices.map(({ decision, label }) => (
          <Button
            key={decision}
            size={size}
            variant={decision === "allow" ? "primary" : "secondary"}
            disabled={decide.isPending || decide.isSuccess}
            onClick={() => decide.mutate({ task: taskId, body: { seq, decision } })}
          >
            {label}
          </Button>
        ))}
      </div>
      <ErrorText error={decide.error} />
    </div>
  );
}

export function PermissionEntry({ taskId, entry }: { taskId: string; entry: Request }): ReactNode {
  const waiting = entry.open && !entry.decision;
  const mayWork = useAllowed("work");
  const decider = useNameOf()(entry.by);
  return (
    <AskCard
      open={waiting}
      icon={ShieldQuestion}
      title={
        waiting ? "The agent asks to run" : `Asked to run: ${permissionState(entry)}${decider ? `, by ${decider}` : ""}`
      }
    >
      <Command text={entry.text} />
      {waiting && mayWork && <Choices taskId={taskId} seq={entry.seq} size="sm" />}
    </AskCard>
  );
}

/** In "Needs you". */
export function PermissionNeed({ task }: { task: Task }): ReactNode {
  const { data, error, isPending } = useQuery({
    // Each new entry moves `updatedAt`, so the same command asked twice is two requests.
    queryKey: ["permission", task.id, task.updatedAt],
    queryFn: () => api.call(permissionApi.open, { task: task.id }),
    gcTime: 0,
  });
  if (isPending) return <Spinner />;
  if (!data?.request) return <ErrorText error={error} />;
  const { seq, text } = data.request;
  return (
    <>
      <Command text={text} />
      <div className="flex flex-wrap items-start gap-2">
        <Choices key={seq} taskId={task.id} seq={seq} />
        <ReplyField task={task} placeholder="Or say what to do instead…" />
      </div>
    </>
  );
}
