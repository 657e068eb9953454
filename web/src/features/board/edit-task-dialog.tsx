import { type Task, taskApi } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { useCall } from "../../data/index.ts";
import { Dialog, DialogForm, Field, Input, Switch } from "../../ui/index.ts";
import { WaitsFor } from "./waits-for.tsx";

export function EditTaskDialog({ task, onClose }: { task: Task; onClose: () => void }): ReactNode {
  const [title, setTitle] = useState(task.title);
  const [skipPlan, setSkipPlan] = useState(task.skipPlan);
  const [waitedFor] = useState(task.waitsFor);
  const [waitsFor, setWaitsFor] = useState(waitedFor);
  const update = useCall(taskApi.update, { onSuccess: onClose });
  const backlog = task.stage === "backlog";
  function submit(): void {
    // Sent only when edited, so that it undoes no change that was made elsewhere.
    const edited = waitsFor === waitedFor ? {} : { waitsFor };
    update.mutate({ task: task.id, body: backlog ? { title, skipPlan, ...edited } : { title } });
  }
  return (
    <Dialog onClose={onClose} title={`Edit #${task.number}`}>
      <DialogForm onSubmit={submit} label="Save" call={update} onCancel={onClose}>
        <Field label="Title">
          <Input required maxLength={200} value={title} onChange={(event) => setTitle(event.target.value)} />
        </Field>
        {backlog && (
          <>
            <Switch label="Plan first" checked={!skipPlan} onCheckedChange={(plan) => setSkipPlan(!plan)} />
            <WaitsFor projectId={task.projectId} self={task.id} value={waitsFor} onChange={setWaitsFor} />
          </>
        )}
      </DialogForm>
    </Dialog>
  );
}
