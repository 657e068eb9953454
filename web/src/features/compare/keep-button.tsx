import { comparisonApi, type Task } from "@deskhand/protocol";
import { Check } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, useAllowed } from "../../data/index.ts";
import { ConfirmDialog } from "../../ui/index.ts";
import { useApproaches } from "./use-approaches.ts";

interface Props {
  task: Task;
  onKept(cancelled: Task[]): void;
}

function KeepDialog({ task, onKept, onClose }: Props & { onClose(): void }): ReactNode {
  const others = useApproaches(task).filter(({ id, stage }) => id !== task.id && stage !== "done");
  const names = others.map(({ number }) => `#${number}`).join(", ") || "the other approaches";
  return (
    <ConfirmDialog
      onClose={onClose}
      danger={false}
      title={`Keep #${task.number}?`}
      description={`This cancels ${names}. A cancelled task's work is saved, and it can be resumed from the board.`}
      confirmLabel="Keep it and cancel the rest"
      onConfirm={async () => onKept((await api.call(comparisonApi.keep, { task: task.id })).cancelled)}
    />
  );
}

export function KeepButton(props: Props): ReactNode {
  const [asking, setAsking] = useState(false);
  if (!useAllowed("work") || props.task.stage === "cancelled") return null;
  return (
    <>
      <button
        type="button"
        onClick={() => setAsking(true)}
        className="-mr-1.5 flex h-6 shrink-0 items-center gap-1 rounded px-1.5 font-medium text-accent -outline-offset-2 hover:bg-accent-soft"
      >
        <Check aria-hidden className="size-3" />
        Keep
      </button>
      {asking && <KeepDialog {...props} onClose={() => setAsking(false)} />}
    </>
  );
}
