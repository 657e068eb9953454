import { type Plan, planApi } from "@deskhand/protocol";
import { Check } from "lucide-react";
import { type ReactNode, useState } from "react";
import { plural } from "../../data/format/format.ts";
import { api } from "../../data/index.ts";
import { Button, ConfirmDialog } from "../../ui/index.ts";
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

/** Asks first if the approval would leave out something that the person wrote. */
export function ApproveButton({ taskId, plan, commit, unsent, busy, onApprove, children }: Props): ReactNode {
  const [confirming, setConfirming] = useState(false);
  const unsaved = useUnsavedFiles(taskId, plan);
  const leftOut = [
    unsaved.length > 0 &&
      `Your edit of ${unsaved.join(" and ")} is not saved, so the agent would follow the plan without it.`,
    unsent > 0 &&
      `The agent has not seen ${plural(unsent, "draft comment")}. They stay here, and you can send them later.`,
  ].filter(Boolean);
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
        title={unsaved.length > 0 ? "Approve without saving your edit?" : "Approve without sending your comments?"}
        description={leftOut.join(" ")}
        confirmLabel="Approve"
        onConfirm={() => api.call(planApi.approve, { task: taskId, body: { commit } })}
      />
    </>
  );
}
