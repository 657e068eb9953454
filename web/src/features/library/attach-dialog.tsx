import type { StoredFile } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { useTasks } from "../../data/index.ts";
import { Dialog, ErrorText, Field, Form, Select, SubmitFooter } from "../../ui/index.ts";
import { paths, useNavigate } from "../../ui/navigation/index.ts";
import { drafts, useAttachments } from "../attachments/use-attachments.ts";

/** Puts the file in a draft, so that the person can say what to do with it. */
export function AttachDialog({ file, onClose }: { file: StoredFile; onClose: () => void }): ReactNode {
  const navigate = useNavigate();
  const [taskId, setTaskId] = useState("");
  const { data: tasks = [], error } = useTasks();
  const attachments = useAttachments(taskId ? drafts.message(taskId) : drafts.home);
  function submit(): void {
    attachments.add([file]);
    navigate(taskId ? paths.task(taskId) : paths.home);
  }
  return (
    <Dialog
      onClose={onClose}
      size="sm"
      title={`Attach “${file.name}”`}
      description="It goes with the next message that you send."
    >
      <Form onSubmit={submit}>
        <Field label="Task">
          <Select value={taskId} onChange={({ target }) => setTaskId(target.value)}>
            <option value="">A new task</option>
            {tasks
              .filter(({ stage }) => stage !== "done")
              .map(({ id, title }) => (
                <option key={id} value={id}>
                  {title}
                </option>
              ))}
          </Select>
        </Field>
        <ErrorText error={error} />
        <SubmitFooter onCancel={onClose}>Attach</SubmitFooter>
      </Form>
    </Dialog>
  );
}
