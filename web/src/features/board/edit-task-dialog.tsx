import { type Task, taskApi, threadApi } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, useCall } from "../../data/index.ts";
import { Dialog, DialogForm, Field, Input, Pending, Switch, Textarea, Unsaved } from "../../ui/index.ts";
import { WaitsFor } from "./waits-for.tsx";

function PromptField({ task, onEdit }: { task: Task; onEdit: (prompt: string) => void }): ReactNode {
  const { data, error, refetch } = useQuery({
    queryKey: ["prompt", task.id],
    queryFn: () => api.call(threadApi.page, { task: task.id, query: {} }),
    gcTime: 0,
  });
  if (!data) return <Pending error={error} onRetry={refetch} />;
  const first = data.entries.find(
    (entry) => entry.kind === "message" && entry.author === "person" && entry.delivery === "pending",
  );
  return (
    first && (
      <Field label="What should the agent do?">
        <Textarea required rows={7} defaultValue={first.text} onChange={({ target }) => onEdit(target.value)} />
      </Field>
    )
  );
}

export function EditTaskDialog({ task, onClose }: { task: Task; onClose: () => void }): ReactNode {
  // Each is sent only when edited, so that a title that was taken from the prompt follows it.
  const [title, setTitle] = useState<string>();
  const [prompt, setPrompt] = useState<string>();
  const [skipPlan, setSkipPlan] = useState(task.skipPlan);
  const [waitedFor] = useState(task.waitsFor);
  const [waitsFor, setWaitsFor] = useState(waitedFor);
  const update = useCall(taskApi.update, { onSuccess: onClose });
  const backlog = task.stage === "backlog";
  function submit(): void {
    // Sent only when edited, so that it undoes no change that was made elsewhere.
    const edited = waitsFor === waitedFor ? {} : { waitsFor };
    update.mutate({ task: task.id, body: backlog ? { title, prompt, skipPlan, ...edited } : { title } });
  }
  return (
    <Dialog onClose={onClose} title={`Edit #${task.number}`}>
      <DialogForm onSubmit={submit} label="Save" call={update} onCancel={onClose}>
        <Field label="Title">
          <Input
            required
            maxLength={200}
            value={title ?? task.title}
            onChange={(event) => setTitle(event.target.value)}
          />
        </Field>
        {backlog && (
          <>
            <PromptField task={task} onEdit={setPrompt} />
            <Unsaved when={waitsFor !== waitedFor} />
            <Switch label="Plan first" checked={!skipPlan} onCheckedChange={(plan) => setSkipPlan(!plan)} />
            <WaitsFor projectId={task.projectId} self={task.id} value={waitsFor} onChange={setWaitsFor} />
          </>
        )}
      </DialogForm>
    </Dialog>
  );
}
