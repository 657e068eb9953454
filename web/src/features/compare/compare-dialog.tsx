import { comparisonApi, MAX_VARIANTS, type Variant, variantLetter } from "@deskhand/protocol";
import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCreate, useStoredText } from "../../data/index.ts";
import {
  Badge,
  Button,
  Dialog,
  ErrorText,
  Field,
  Form,
  IconButton,
  SubmitFooter,
  Switch,
  Textarea,
} from "../../ui/index.ts";
import { useNavigate } from "../../ui/navigation/index.ts";
import { comparisonPath } from "../wall-layout/address.ts";
import { ChoiceFields } from "./choice-fields.tsx";

export function CompareDialog({ projectId, onClose }: { projectId: string; onClose(): void }): ReactNode {
  const navigate = useNavigate();
  // The same draft as a new task's, so that one can become a comparison half-way through writing it.
  const [prompt, setPrompt] = useStoredText(`new-task:${projectId}`);
  const [variants, setVariants] = useState<Variant[]>([{}, {}]);
  const [planFirst, setPlanFirst] = useState(false);
  const start = useCreate(comparisonApi.start, {
    onSuccess(tasks) {
      setPrompt("");
      onClose();
      navigate(comparisonPath(tasks));
    },
  });
  function submit(): void {
    start.mutate({ project: projectId, body: { prompt, variants, skipPlan: !planFirst } });
  }
  return (
    <Dialog
      onClose={onClose}
      title="Compare approaches"
      description="One prompt runs as several tasks, side by side. You keep the best."
    >
      <Form onSubmit={submit} className="flex flex-col gap-4">
        <Field label="What should the agents do?">
          <Textarea value={prompt} onChange={({ target }) => setPrompt(target.value)} />
        </Field>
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
            onClick={() => setVariants([...variants, {}])}
          >
            Add an approach
          </Button>
          <Switch label="Plan first" checked={planFirst} onCheckedChange={setPlanFirst} />
        </div>
        <ErrorText error={start.error} />
        <SubmitFooter disabled={prompt.trim() === ""} busy={start.isPending}>
          Start {variants.length} tasks
        </SubmitFooter>
      </Form>
    </Dialog>
  );
}
