import { type AgentChoice, comparisonApi, MAX_VARIANTS, type Variant, variantLetter } from "@deskhand/protocol";
import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCreate, useTasks } from "../../data/index.ts";
import { Badge, Banner, Button, Dialog, DialogForm, IconButton, Switch, Textarea, Unsaved } from "../../ui/index.ts";
import { useNavigate } from "../../ui/navigation/index.ts";
import { PromptFields, usePrompt } from "../attachments/prompt.tsx";
import { drafts } from "../attachments/use-attachments.ts";
import { comparisonPath } from "../wall-layout/address.ts";
import { ChoiceFields } from "./choice-fields.tsx";

/** What had been entered for a new task when it became a comparison. */
export interface Entered {
  choice: AgentChoice;
  base?: string;
  waitsFor: string[];
}

interface Props {
  projectId: string;
  entered?: Entered;
  onClose(): void;
}

function Shared({ projectId, entered: { base, waitsFor } }: { projectId: string; entered: Entered }): ReactNode {
  const awaited = useTasks(projectId).data?.filter(({ id }) => waitsFor.includes(id)) ?? [];
  if (!base && waitsFor.length === 0) return null;
  return (
    <Banner>
      {base && <p>Each starts from {base}.</p>}
      {awaited.map(({ id, number, title }) => (
        <p key={id}>
          Each waits for #{number} {title}.
        </p>
      ))}
      <Unsaved when />
    </Banner>
  );
}

export function CompareDialog({ projectId, entered, onClose }: Props): ReactNode {
  const { choice = {}, base, waitsFor } = entered ?? {};
  const navigate = useNavigate();
  // The same draft as a new task's, so that one can become a comparison half-way through writing it.
  const prompt = usePrompt(`new-task:${projectId}`, drafts.newTask(projectId));
  const [variants, setVariants] = useState<Variant[]>([choice, choice]);
  const [planFirst, setPlanFirst] = useState(false);
  const start = useCreate(comparisonApi.start, {
    onSuccess(tasks) {
      prompt.clear();
      onClose();
      navigate(comparisonPath(tasks));
    },
  });
  function submit(): void {
    start.mutate({ project: projectId, body: { ...prompt.body, base, waitsFor, variants, skipPlan: !planFirst } });
  }
  return (
    <Dialog
      onClose={onClose}
      title="Compare approaches"
      description="One prompt runs as several tasks, side by side. You keep the best."
    >
      <DialogForm
        {...prompt.attachments.drop}
        label={`Start ${variants.length} tasks`}
        call={start}
        disabled={!prompt.ready}
        onSubmit={submit}
        className="rounded-md outline-offset-8 outline-accent data-over:outline-2"
      >
        <PromptFields prompt={prompt} label="What should the agents do?" rows={4} />
        {entered && <Shared projectId={projectId} entered={entered} />}
        <ul className="space-y-2">
          {variants.map((variant, index) => {
            const letter = variantLetter(index);
            const set = (next: Variant) => setVariants(variants.with(index, next));
            return (
              <li key={letter} className="flex items-start gap-2 rounded-lg border bg-subtle p-2">
                <Badge tone="accent" className="mt-1.5">
                  {letter}
                </Badge>
                <div className="flex min-w-0 flex-1 flex-col gap-2">
                  <Textarea
                    rows={1}
                    aria-label={`Hint for approach ${letter}`}
                    placeholder="A hint for this one only"
                    value={variant.hint ?? ""}
                    onChange={({ target }) => set({ ...variant, hint: target.value })}
                  />
                  <ChoiceFields name={`approach ${letter}`} inherits="The project's" value={variant} onChange={set} />
                </div>
                <IconButton
                  icon={X}
                  size="md"
                  label={`Remove approach ${letter}`}
                  disabled={variants.length <= 2}
                  onClick={() => setVariants(variants.toSpliced(index, 1))}
                />
              </li>
            );
          })}
        </ul>
        <div className="flex items-center justify-between">
          <Button
            size="sm"
            icon={Plus}
            disabled={variants.length >= MAX_VARIANTS}
            onClick={() => setVariants([...variants, choice])}
          >
            Add an approach
          </Button>
          <Switch label="Plan first" checked={planFirst} onCheckedChange={setPlanFirst} />
        </div>
      </DialogForm>
    </Dialog>
  );
}
