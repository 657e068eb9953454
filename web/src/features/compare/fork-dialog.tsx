import { comparisonApi, type Task, type Variant } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { isUnderWay, useCreate } from "../../data/index.ts";
import { Dialog, ErrorText, Field, Form, SubmitFooter, Textarea } from "../../ui/index.ts";
import { ChoiceFields } from "./choice-fields.tsx";

export function canFork(task: Task): boolean {
  return !task.trial && isUnderWay(task);
}

export function ForkDialog({
  task,
  onForked,
  onClose,
}: {
  task: Task;
  onForked(fork: Task): void;
  onClose(): void;
}): ReactNode {
  const [variant, setVariant] = useState<Variant>({});
  const fork = useCreate(comparisonApi.fork, {
    onSuccess(made) {
      onClose();
      onForked(made);
    },
  });
  return (
    <Dialog
      onClose={onClose}
      title={`Fork #${task.number}`}
      description="A new task starts with this one's commits, uncommitted work and conversation, on a branch of its own. This one goes on."
    >
      <Form onSubmit={() => fork.mutate({ task: task.id, body: variant })} className="flex flex-col gap-3">
        <Field label="What should the fork do differently?">
          <Textarea
            value={variant.hint ?? ""}
            onChange={({ target }) => setVariant({ ...variant, hint: target.value })}
          />
        </Field>
        <ChoiceFields name="the fork" inherits="The same" value={variant} onChange={setVariant} />
        <ErrorText error={fork.error} />
        <SubmitFooter busy={fork.isPending}>Fork</SubmitFooter>
      </Form>
    </Dialog>
  );
}
