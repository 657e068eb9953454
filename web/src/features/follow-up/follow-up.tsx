import { followUpApi, type Task } from "@deskhand/protocol";
import { CornerDownRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCreate, useStoredText } from "../../data/index.ts";
import {
  Dialog,
  DialogButton,
  ErrorText,
  expendable,
  Field,
  Form,
  SubmitFooter,
  Switch,
  Textarea,
} from "../../ui/index.ts";
import { paths, useNavigate } from "../../ui/navigation/index.ts";
import { AttachButton, AttachmentList } from "../attachments/attachment-controls.tsx";
import { drafts, useAttachments } from "../attachments/use-attachments.ts";

export function FollowUpButton({ task }: { task: Task }): ReactNode {
  return (
    <DialogButton size="sm" icon={CornerDownRight} dialog={(close) => <FollowUpDialog task={task} onClose={close} />}>
      Follow up…
    </DialogButton>
  );
}

function FollowUpDialog({ task, onClose }: { task: Task; onClose(): void }): ReactNode {
  const navigate = useNavigate();
  const [prompt, setPrompt] = useStoredText(`follow-up:${task.id}`);
  const [planFirst, setPlanFirst] = useState(!task.skipPlan);
  const attachments = useAttachments(drafts.message(task.id, "follow-up"));
  const create = useCreate(followUpApi.start, {
    onSuccess(made) {
      setPrompt("");
      attachments.remove(attachments.files);
      onClose();
      navigate(paths.task(made.id));
    },
  });
  const body = { prompt, skipPlan: !planFirst, attachments: attachments.files.map(({ id }) => id) };
  return (
    <Dialog
      onClose={onClose}
      title={`Follow up on #${task.number}`}
      description="A new task starts from the merged result, and has this conversation."
    >
      <Form onSubmit={() => create.mutate({ task: task.id, body })} className="flex flex-col gap-3">
        <Field label="What should the agent do next?">
          <Textarea
            {...expendable}
            rows={5}
            value={prompt}
            onPaste={attachments.onPaste}
            onChange={({ target }) => setPrompt(target.value)}
          />
        </Field>
        <AttachmentList attachments={attachments} />
        <div className="flex items-center gap-1 text-xs text-muted">
          <AttachButton attachments={attachments} />
          Attach or paste files
        </div>
        <Switch label="Plan first" checked={planFirst} onCheckedChange={setPlanFirst} />
        <ErrorText error={create.error} />
        <SubmitFooter busy={create.isPending} disabled={prompt.trim() === "" || !attachments.ready}>
          Start
        </SubmitFooter>
      </Form>
    </Dialog>
  );
}
