import { MAX_PULL_DESCRIPTION, type PullDraft, pullApi, type Task } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { GitPullRequest } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, keys, useCall, useMe, useProject } from "../../data/index.ts";
import {
  Button,
  type ButtonLook,
  Dialog,
  DialogFooter,
  ErrorText,
  Field,
  Form,
  Input,
  Pending,
  type ReadField,
  Textarea,
} from "../../ui/index.ts";
import { LongText, MAX_MARKDOWN } from "../thread/long-text.tsx";
import { Gist } from "../verdict/gist.tsx";
import { ConnectForgeButton } from "./connect-forge-dialog.tsx";

interface Props {
  task: Task;
  onClose: () => void;
}

const hasPull = ({ pullRequests }: Task, name: string): boolean =>
  pullRequests.some(({ repository, state }) => repository === name && (state === "open" || state === "opening"));

function PullForm({ task, draft, onClose }: Props & { draft: PullDraft }): ReactNode {
  const open = useCall(pullApi.open, { onSuccess: onClose });
  const team = useMe().data?.team;
  // As it was when the dialog opened, or the list would empty while it is being sent.
  const [before] = useState(task);
  const wanted = draft.repositories.filter(({ name, forge }) => forge && !hasPull(before, name));

  function submit(field: ReadField): void {
    const body = { title: field("title"), description: field("description") };
    open.mutate({ task: task.id, body });
  }

  return (
    <Form onSubmit={submit} className="space-y-4">
      <ul className="divide-y rounded-lg border">
        {draft.repositories.map(({ name, baseBranch, forge, account }) => (
          <li key={name} className="flex flex-wrap items-center gap-x-2 px-3 py-2 text-muted wrap-anywhere">
            <span className="mr-auto font-medium text-fg">{name}</span>
            {!forge && "is on no connected forge"}
            {forge && hasPull(before, name) && "has one already"}
            {forge && !hasPull(before, name) && (
              <span>
                into <code className="text-xs text-fg">{baseBranch}</code> on {forge}
                {team && `, as ${account}`}
              </span>
            )}
          </li>
        ))}
        {draft.repositories.length === 0 && <li className="px-3 py-2 text-muted">No commits wait to be merged.</li>}
      </ul>
      {wanted.length > 0 && (
        <>
          <Gist task={task} />
          <Field label="Title">
            <Input name="title" required maxLength={200} defaultValue={draft.title} />
          </Field>
          <Field
            label="Description"
            hint="Markdown, drawn from the summary and the plan. Uncommitted work is not included."
          >
            <Textarea
              name="description"
              rows={12}
              maxLength={MAX_PULL_DESCRIPTION}
              defaultValue={draft.description}
              className="font-mono text-xs"
            />
          </Field>
          <details>
            <summary className="w-fit text-muted">What Deskhand puts above it, and keeps up to date</summary>
            <LongText markdown text={draft.evidence} characters={MAX_MARKDOWN} lines={400} />
          </details>
        </>
      )}
      <ErrorText error={open.error} />
      <DialogFooter>
        <Button onClick={onClose}>Go back</Button>
        {draft.repositories.some(({ forge }) => !forge) && <ConnectForgeButton />}
        {wanted.length > 0 && (
          <Button type="submit" variant="primary" icon={GitPullRequest} busy={open.isPending}>
            {wanted.length === 1 ? "Open pull request" : `Open ${wanted.length} pull requests`}
          </Button>
        )}
      </DialogFooter>
    </Form>
  );
}

function OpenPullDialog({ task, onClose }: Props): ReactNode {
  const { data, error, refetch } = useQuery({
    queryKey: [...keys.forges, "draft", task.id],
    queryFn: () => api.call(pullApi.draft, { task: task.id }),
    gcTime: 0,
  });
  const waiting = <Pending error={error} onRetry={refetch} />;
  return (
    <Dialog
      onClose={onClose}
      title="Open a pull request"
      description="Failed checks, review comments and conflicts go back to the agent. Merging it on the forge finishes the task."
    >
      {data ? <PullForm task={task} draft={data} onClose={onClose} /> : waiting}
    </Dialog>
  );
}

/** Shown in code review, while a repository that is on some host has no pull request under way. */
export function OpenPullButton({ task, size }: { task: Task } & Pick<ButtonLook, "size">): ReactNode {
  const [open, setOpen] = useState(false);
  const repositories = useProject(task.projectId).data?.repositories ?? [];
  const lacking = repositories.some(({ name, url }) => !url.startsWith("/") && !hasPull(task, name));
  return (
    <>
      {task.stage === "code_review" && lacking && (
        <Button size={size} icon={GitPullRequest} onClick={() => setOpen(true)}>
          Open pull request…
        </Button>
      )}
      {open && <OpenPullDialog task={task} onClose={() => setOpen(false)} />}
    </>
  );
}
