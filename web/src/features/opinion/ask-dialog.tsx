import { type AgentChoice, opinionApi } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { useCall } from "../../data/index.ts";
import { Dialog, DialogForm, Field, Textarea } from "../../ui/index.ts";
import { ChoiceFields } from "../compare/choice-fields.tsx";

export function AskDialog({ taskId, onClose }: { taskId: string; onClose(): void }): ReactNode {
  const [choice, setChoice] = useState<AgentChoice>({});
  const ask = useCall(opinionApi.ask, { onSuccess: onClose });
  return (
    <Dialog
      onClose={onClose}
      title="Ask for a second opinion"
      description="Another agent reads the plan and the newest commit in a sandbox of its own, and can run the code. What it uses counts toward this task's budget."
    >
      <DialogForm
        label="Ask"
        call={ask}
        onSubmit={(field) => ask.mutate({ task: taskId, body: { ...choice, instructions: field("instructions") } })}
      >
        <Field label="What should it look at?" hint="Optional">
          <Textarea name="instructions" maxLength={20_000} />
        </Field>
        <ChoiceFields name="the reviewer" inherits="The usual" value={choice} onChange={setChoice} />
      </DialogForm>
    </Dialog>
  );
}
