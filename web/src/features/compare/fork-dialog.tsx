import { comparisonApi, type Task, type Variant } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { describeTurn, hasEnded, useCreate, useTurns } from "../../data/index.ts";
import { Dialog, DialogForm, Field, Select, Textarea } from "../../ui/index.ts";
import { ChoiceFields } from "./choice-fields.tsx";

export function canFork(task: Task): boolean {
  return !task.trial && task.stage !== "backlog";
}

interface Props {
  task: Task;
  /** The turn that is chosen at first. */
  turn?: number;
  onForked(fork: Task): void;
  onClose(): void;
}

export function ForkDialog({ task, turn, onForked, onClose }: Props): ReactNode {
  const [variant, setVariant] = useState<Variant>({});
  const [chosen, choose] = useState(turn);
  const turns = useTurns(task).data ?? [];
  // A task that has ended has no present to fork.
  const before = chosen ?? (hasEnded(task) ? (turns.findLast(({ abandoned }) => !abandoned)?.turn ?? 1) : undefined);
  const isLost = turns.some(({ turn, checkpoint }) => turn === before && !checkpoint);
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
      description="A new task starts with this one's commits, uncommitted work and conversation, on a branch of its own. This one stays as it is."
    >
      <DialogForm
        label="Fork"
        call={fork}
        onSubmit={() => fork.mutate({ task: task.id, body: { ...variant, before } })}
      >
        <Field label="Start from" error={isLost ? "No checkpoint is kept from before this turn." : null}>
          <Select value={before ?? ""} onChange={({ target }) => choose(Number(target.value) || undefined)}>
            {!hasEnded(task) && <option value="">Now</option>}
            {turns.toReversed().map((one) => (
              <option key={one.turn} value={one.turn}>
                Before turn {describeTurn(one)}
              </option>
            ))}
          </Select>
        </Field>
        <Field
          label={before ? "What should the fork be asked instead?" : "What should the fork do differently?"}
          hint={before && `Leave this empty to ask what turn ${before} was asked.`}
        >
          <Textarea
            value={variant.hint ?? ""}
            onChange={({ target }) => setVariant({ ...variant, hint: target.value })}
          />
        </Field>
        <ChoiceFields name="the fork" inherits="The same" value={variant} onChange={setVariant} />
      </DialogForm>
    </Dialog>
  );
}
