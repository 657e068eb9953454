import { followUpApi, type Task } from "@deskhand/protocol";
import { CornerDownRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCreate } from "../../data/index.ts";
import { Dialog, DialogButton, DialogForm, Switch } from "../../ui/index.ts";
import { paths, useNavigate } from "../../ui/navigation/index.ts";
import { PromptFields, usePrompt } from "../attachments/prompt.tsx";
import { drafts } from "../attachments/use-attachments.ts";

export function FollowUpButton({ task }: { task: Task }): ReactNode {
  return (
    <DialogButton size="sm" icon={CornerDownRight} dialog={(close) => <FollowUpDialog task={task} onClose={close} />}>
      Follow up…
    </DialogButton>
  );
}

function FollowUpDialog({ task, onClose }: { task: Task; onClose(): void }): ReactNode {
  const navigate = useNavigate();
  const prompt = usePrompt(`follow-up:${task.id}`, drafts.message(task.id, "follow-up"));
  const [planFirst, setPlanFirst] = useState(!task.skipPlan);
  const create = useCreate(followUpApi.start, {
    onSuccess(made) {
      prompt.clear();
      onClose();
      navigate(paths.task(made.id));
    },
  });
  const body = { ...prompt.body, skipPlan: !planFirst };
  return (
    <Dialog
      onClose={onClose}
      title={`Follow up on #${task.number}`}
      description="A new task starts from the merged result, and has this conversation."
    >
      <DialogForm
        label="Start"
        call={create}
        disabled={!prompt.ready}
        onSubmit={() => create.mutate({ task: task.id, body })}
      >
        <PromptFields prompt={prompt} label="What should the agent do next?" rows={5} hint="Attach or paste files" />
        <Switch label="Plan first" checked={planFirst} onCheckedChange={setPlanFirst} />
      </DialogForm>
    </Dialog>
  );
}
