import { type AgentChoice, taskApi } from "@deskhand/protocol";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { useCreate, useProject, useStoredFlag, useStoredText, useWarmSpare } from "../../data/index.ts";
import {
  Button,
  Dialog,
  DialogFooter,
  type DialogState,
  ErrorText,
  expendable,
  Field,
  Switch,
  Textarea,
  toast,
  Unsaved,
} from "../../ui/index.ts";
import { paths, useNavigate } from "../../ui/navigation/index.ts";
import { AttachButton, AttachmentList } from "../attachments/attachment-controls.tsx";
import { drafts, useAttachments } from "../attachments/use-attachments.ts";
import { ChoiceFields } from "../compare/choice-fields.tsx";
import { CompareDialog, type Entered } from "../compare/compare-dialog.tsx";
import { IssuePreview } from "../forges/issue-preview.tsx";
import { BranchFields } from "./branch-fields.tsx";
import { WaitsFor } from "./waits-for.tsx";

function NewTaskForm({
  projectId,
  onDone,
  onCompare,
}: {
  projectId: string;
  onDone: () => void;
  onCompare: (entered: Entered) => void;
}): ReactNode {
  const navigate = useNavigate();
  useWarmSpare(projectId);
  const [prompt, setPrompt] = useStoredText(`new-task:${projectId}`);
  const [planFirst, setPlanFirst] = useStoredFlag("plan-first", true);
  const [waitsFor, setWaitsFor] = useState<string[]>([]);
  const [choice, setChoice] = useState<AgentChoice>({});
  const [branches, setBranches] = useState({ base: "", continued: "" });
  const base = branches.base.trim() || undefined;
  const continued = branches.continued.trim() || undefined;
  const attachments = useAttachments(drafts.newTask(projectId));
  const repositories = useProject(projectId).data?.repositories;
  const canPlan = repositories?.length !== 0;
  const primary = repositories?.find((repository) => repository.primary);
  const create = useCreate(taskApi.create, {
    onSuccess: (task) => {
      setPrompt("");
      attachments.remove(attachments.files);
      onDone();
      if (task.stage === "backlog") toast.success(`#${task.number} is in the backlog`);
      else navigate(paths.task(task.id));
    },
  });
  const ready = prompt.trim() !== "" && attachments.ready && !create.isPending;
  const sending = (start: boolean) => create.isPending && create.variables.body.start === start;

  function submit(start: boolean): void {
    if (ready)
      create.mutate({
        project: projectId,
        body: {
          ...choice,
          prompt,
          base,
          continue: continued,
          start,
          waitsFor,
          attachments: attachments.files.map(({ id }) => id),
          skipPlan: !(planFirst && canPlan),
        },
      });
  }
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    submit(!event.shiftKey);
  }

  return (
    <form
      onKeyDown={onKeyDown}
      onSubmit={(event) => event.preventDefault()}
      className="rounded-md outline-offset-8 outline-accent data-over:outline-2"
      {...attachments.drop}
    >
      <div className="flex flex-col gap-4">
        <Field label="What should the agent do?">
          <Textarea
            {...expendable}
            rows={7}
            placeholder="The first line becomes the title. Say what done looks like, or paste an issue's URL."
            value={prompt}
            onPaste={attachments.onPaste}
            onChange={(event) => setPrompt(event.target.value)}
          />
        </Field>
        <div className="-mt-2 space-y-1.5">
          <IssuePreview projectId={projectId} prompt={prompt} />
          <AttachmentList attachments={attachments} />
          <div className="flex items-center gap-1 text-xs text-muted">
            <AttachButton attachments={attachments} />
            Attach, drop or paste files
          </div>
        </div>
        <Switch
          label="Plan first"
          hint={
            canPlan
              ? "The agent writes a plan for you to approve before it changes any code."
              : "A plan is kept in git, and this project has no repository."
          }
          disabled={!canPlan}
          checked={planFirst && canPlan}
          onCheckedChange={setPlanFirst}
        />
        <ChoiceFields name="this task" inherits="The project's" value={choice} onChange={setChoice} />
        {primary && <BranchFields projectId={projectId} primary={primary} value={branches} onChange={setBranches} />}
        <WaitsFor projectId={projectId} value={waitsFor} onChange={setWaitsFor} />
        <Unsaved when={waitsFor.length > 0} />
        <ErrorText error={create.error} />
      </div>
      <DialogFooter>
        <span className="mr-auto text-xs text-muted max-sm:hidden">Ctrl+Enter starts it; with Shift, it waits</span>
        <Button
          variant="ghost"
          disabled={continued !== undefined}
          title={
            continued ? "Each approach has a new branch of its own" : "Run this prompt as several tasks, side by side"
          }
          onClick={() => onCompare({ choice, base, waitsFor })}
        >
          Compare…
        </Button>
        <Button disabled={!ready} busy={sending(false)} onClick={() => submit(false)}>
          Add to backlog
        </Button>
        <Button variant="primary" disabled={!ready} busy={sending(true)} onClick={() => submit(true)}>
          Start task
        </Button>
      </DialogFooter>
    </form>
  );
}

export function NewTaskDialog({ projectId, ...state }: DialogState & { projectId: string }): ReactNode {
  const name = useProject(projectId).data?.name;
  const [comparing, setComparing] = useState<Entered | null>(null);
  function stopComparing(): void {
    setComparing(null);
    state.onClose();
  }
  if (comparing) return <CompareDialog projectId={projectId} entered={comparing} onClose={stopComparing} />;
  return (
    <Dialog {...state} title={name ? `New task in ${name}` : "New task"}>
      <NewTaskForm projectId={projectId} onDone={state.onClose} onCompare={setComparing} />
    </Dialog>
  );
}
