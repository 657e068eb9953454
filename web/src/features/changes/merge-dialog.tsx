import {
  ApiError,
  changeApi,
  describeBases,
  describeUnfinished,
  MergeMethod,
  type RepositoryChanges,
  type Task,
} from "@deskhand/protocol";
import { GitMerge } from "lucide-react";
import { type ReactNode, useState } from "react";
import { plural } from "../../data/format/format.ts";
import { useCall, useStored } from "../../data/index.ts";
import { Banner, Button, Dialog, DialogFooter, ErrorText, Segmented, toast } from "../../ui/index.ts";

interface Props {
  task: Task;
  repositories: RepositoryChanges[];
  unsent: number;
  onRefused: () => void;
  onClose: () => void;
}

const methods = [
  { value: "merge", label: "Merge commit" },
  { value: "squash", label: "Squash" },
] as const;

export function MergeDialog({ task, repositories, unsent, onRefused, onClose }: Props): ReactNode {
  // What was on screen when the dialog opened: a commit that lands later was not reviewed, and the server refuses.
  const [reviewed] = useState(repositories);
  const [method, setMethod] = useStored("merge-method", MergeMethod, "merge");
  const merge = useCall(changeApi.merge, {
    onError: onRefused,
    onSuccess: ({ stage }) => {
      if (stage === "done") toast.success(`Merged into ${bases}`);
      onClose();
    },
  });
  const merging = reviewed.flatMap(({ head, ...rest }) => (head ? { ...rest, head } : []));
  const heads = Object.fromEntries(merging.map(({ repository, head }) => [repository, head]));
  const bases = describeBases(merging);
  const uncommitted = reviewed.reduce((total, repository) => total + repository.uncommitted, 0);
  const unfinished = describeUnfinished(task);
  const mergeable =
    task.stage === "code_review" && !(merge.error instanceof ApiError && merge.error.code === "head_moved");
  return (
    <Dialog
      onClose={onClose}
      title="Merge this task"
      description={`These commits go to ${bases} upstream. The task is then done, and its sandbox ends.`}
    >
      <div className="flex flex-col gap-3">
        <ul className="divide-y rounded-lg border">
          {merging.map(({ repository, head, baseBranch }) => (
            <li key={repository} className="flex flex-wrap items-center gap-x-2 px-3 py-2 wrap-anywhere">
              <span className="mr-auto font-medium">{repository}</span>
              <code title={head} className="text-xs">
                {head.slice(0, 7)}
              </code>
              <span className="text-muted">into</span>
              <code className="text-xs">{baseBranch}</code>
            </li>
          ))}
          {merging.length === 0 && <li className="px-3 py-2 text-muted">Nothing has been committed.</li>}
        </ul>
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
          <Segmented label="Merge method" value={method} options={methods} onChange={setMethod} />
          <span className="text-xs text-muted">
            {method === "merge" ? "Keeps each of the agent's commits." : "Makes one commit of all the work."}
          </span>
        </div>
        {unfinished && <Banner tone="warning">{unfinished}</Banner>}
        {uncommitted > 0 && (
          <Banner tone="warning">
            Uncommitted changes to {plural(uncommitted, "file")} will not be merged. To include them, ask the agent to
            commit them first.
          </Banner>
        )}
        {unsent > 0 && (
          <Banner tone="warning">You have {plural(unsent, "comment")} that the agent has not seen.</Banner>
        )}
        <ErrorText error={merge.error} />
      </div>
      <DialogFooter>
        <Button onClick={onClose}>{mergeable ? "Go back" : "Close"}</Button>
        {mergeable && (
          <Button
            variant="primary"
            icon={GitMerge}
            busy={merge.isPending}
            onClick={() => merge.mutate({ task: task.id, body: { method, heads } })}
          >
            {method === "merge" ? "Merge" : "Squash and merge"}
          </Button>
        )}
      </DialogFooter>
    </Dialog>
  );
}
