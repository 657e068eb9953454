import { type AgentChoice, taskApi } from "@deskhand/protocol";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { useCreate, useProject, useStoredFlag, useWarmSpare } from "../../data/index.ts";
import {
  Button,
  Dialog,
  DialogFooter,
  type DialogState,
  ErrorText,
  expendable,
  Switch,
  toast,
  Unsaved,
} from "../../ui/index.ts";
import { paths, useNavigate } from "../../ui/navigation/index.ts";
import { PromptFields, usePrompt } from "../attachments/prompt.tsx";
import { drafts } from "../attachments/use-attachments.ts";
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
  const prompt = usePrompt(`new-task:${projectId}`, drafts.newTask(projectId));
  const [planFirst, setPlanFirst] = useStoredFlag("plan-first", true);
  const [waitsFor, setWaitsFor] = useState<string[]>([]);
  const [choice, setChoice] = useState<AgentChoice>({});
  const [branches, setBranches] = useState({ base: "", continued: "" });
  const base = branches.base.trim() || undefined;
  const continued = branches.continued.trim() || undefined;
  const repositories = useProject(projectId).data?.repositories;
  const canPlan = repositories?.length !== 0;
  const primary = repositories?.find((repository) => repository.primary);
  const create = useCreate(taskApi.create, {
    onSuccess: (task) => {
      prompt.clear();
      onDone();
      if (task.stage === "backlog") toast.success(`#${task.number} is in the backlog`);
      else navigate(paths.task(task.id));
    },
  });
  const ready = prompt.ready && !create.isPending;
  const sending = (start: boolean) => create.isPending && create.variables.body.start === start;

  function submit(start: boolean): void {
    if (ready)
      create.mutate({
        project: projectId,
        body: {
          ...choice,
          ...prompt.body,
          base,
          continue: continued,
          start,
          waitsFor,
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
      {...prompt.attachments.drop}
    >
      <div className="flex flex-col gap-4">
        <PromptFields
          prompt={prompt}
          label="What should the agent do?"
          rows={7}
          placeholder="The first line becomes the title. Say what done looks like, or paste an issue's URL."
        >
          <IssuePreview projectId={projectId} prompt={prompt.body.prompt} />
        </PromptFields>
        <Switch
          {...expendable}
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
        <span className="mr-auto text-xs text-muted max-sm:hidden">Ctrl+Enter starts it</span>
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
        <Button title="Ctrl+Shift+Enter" disabled={!ready} busy={sending(false)} onClick={() => submit(false)}>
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
