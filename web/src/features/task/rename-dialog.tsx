import { type Task, taskApi } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { messageOf, useCall } from "../../data/index.ts";
import { Dialog, Field, Form, Input, SubmitFooter } from "../../ui/index.ts";

export function RenameDialog({ task, onClose }: { task: Task; onClose: () => void }): ReactNode {
  const [title, setTitle] = useState(task.title);
  const rename = useCall(taskApi.update, { onSuccess: onClose });
  return (
    <Dialog onClose={onClose} size="sm" title="Rename the task">
      <Form onSubmit={() => rename.mutate({ task: task.id, body: { title } })}>
        <Field label="Title" error={rename.error && messageOf(rename.error)}>
          <Input required maxLength={200} value={title} onChange={({ target }) => setTitle(target.value)} />
        </Field>
        <SubmitFooter busy={rename.isPending}>Rename</SubmitFooter>
      </Form>
    </Dialog>
  );
}
