import { type AgentChoice, comparisonApi, MAX_VARIANTS, type Variant, variantLetter } from "@deskhand/protocol";
import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCreate, useStoredText, useTasks } from "../../data/index.ts";
import {
  Badge,
  Banner,
  Button,
  Dialog,
  ErrorText,
  expendable,
  Field,
  Form,
  IconButton,
  SubmitFooter,
  Switch,
  Textarea,
  Unsaved,
} from "../../ui/index.ts";
import { useNavigate } from "../../ui/navigation/index.ts";
import { AttachButton, AttachmentList } from "../attachments/attachment-controls.tsx";
import { drafts, useAttachments } from "../attachments/use-attachments.ts";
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
  const [prompt, setPrompt] = useStoredText(`new-task:${projectId}`);
  const attachments = useAttachments(drafts.newTask(projectId));
  const [variants, setVariants] = useState<Variant[]>([choice, choice]);
  const [planFirst, setPlanFirst] = useState(false);
  const start = useCreate(comparisonApi.start, {
    onSuccess(tasks) {
      setPrompt("");
      attachments.remove(attachments.files);
      onClose();
      navigate(comparisonPath(tasks));
    },
  });
  function submit(): void {
    const shared = { prompt, base, waitsFor, attachments: attachments.files.map(({ id }) => id) };
    start.mutate({ project: projectId, body: { ...shared, variants, skipPlan: !planFirst } });
  }
  return (
    <Dialog
      onClose={onClose}
      title="Compare approaches"
      description="One prompt runs as several tasks, side by side. You keep the best."
    >
      <Form
        {...attachments.drop}
        onSubmit={submit}
        className="flex flex-col gap-4 rounded-md outline-offset-8 outline-accent data-over:outline-2"
      >
        <Field label="What should the agents do?">
          <Textarea
            {...expendable}
            value={prompt}
            onPaste={attachments.onPaste}
            onChange={({ target }) => setPrompt(target.value)}
          />
        </Field>
        <div className="-mt-2 space-y-1.5">
          <AttachmentList attachments={attachments} />
          <div className="flex items-center gap-1 text-xs text-muted">
            <AttachButton attachments={attachments} />
            Attach, drop or paste files
          </div>
        </div>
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
        <ErrorText error={start.error} />
        <SubmitFooter disabled={prompt.trim() === "" || !attachments.ready} busy={start.isPending}>
          Start {variants.length} tasks
        </SubmitFooter>
      </Form>
    </Dialog>
  );
}
