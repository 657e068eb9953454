import { listOf, type Plan, planApi, plural } from "@deskhand/protocol";
import { Check } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../../data/index.ts";
import { Button, ConfirmDialog } from "../../ui/index.ts";
import { isOpen, useDiscussions } from "../comments/use-discussions.ts";
import { useUnsavedFiles } from "./plan-editor.tsx";

interface Props {
  taskId: string;
  plan: Plan;
  commit: string;
  /** How many draft comments the agent has not seen. */
  unsent: number;
  busy: boolean;
  /** Called when there is nothing to ask about. */
  onApprove(): void;
  children: ReactNode;
}

/** Asks first if the approval would leave out something that was written. */
export function ApproveButton({ taskId, plan, commit, unsent, busy, onApprove, children }: Props): ReactNode {
  const [confirming, setConfirming] = useState(false);
  const unsaved = useUnsavedFiles(taskId, plan);
  const open = useDiscussions(taskId, "plan").filter(isOpen).length;
  const leftOut = [
    unsaved.length > 0 &&
      `Your edit of ${listOf(unsaved)} is not saved, so the agent would follow the plan without it.`,
    unsent > 0 &&
      `The agent has not seen ${plural(unsent, "draft comment")}. They stay here, and you can send them later.`,
    open > 0 && `The plan has ${plural(open, "open discussion")}.`,
  ].filter(Boolean);
  const unfinished = unsent > 0 ? "sending your comments" : "resolving its discussions";
  const omission = unsaved.length > 0 ? "saving your edit" : unfinished;
  return (
    <>
      <Button
        variant={unsent > 0 ? "secondary" : "primary"}
        icon={Check}
        busy={busy}
        onClick={() => (leftOut.length > 0 ? setConfirming(true) : onApprove())}
      >
        {children}
      </Button>
      <ConfirmDialog
        open={confirming}
        onClose={() => setConfirming(false)}
        danger={false}
        title={`Approve without ${omission}?`}
        description={leftOut.join(" ")}
        confirmLabel="Approve"
        onConfirm={() => api.call(planApi.approve, { task: taskId, body: { commit } })}
      />
    </>
  );
}
