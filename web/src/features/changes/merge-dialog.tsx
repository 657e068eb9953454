import {
  ApiError,
  changeApi,
  describeBases,
  describeStack,
  MAX_MERGE_MESSAGE,
  MergeMethod,
  mergeMessage,
  plural,
  type RepositoryChanges,
  shortId,
  type Task,
  type Warning,
} from "@deskhand/protocol";
import { GitMerge } from "lucide-react";
import { type ReactNode, useState } from "react";
import * as z from "zod";
import { useCall, useStored } from "../../data/index.ts";
import {
  Banner,
  Button,
  Dialog,
  DialogFooter,
  ErrorText,
  expendable,
  Field,
  Segmented,
  Switch,
  Textarea,
  toast,
} from "../../ui/index.ts";
import { ApprovalBanner, useApprovals } from "../approval/approval-banner.tsx";
import { useOverride } from "../checks/override.tsx";
import { OpinionBanner } from "../opinion/opinions.tsx";
import { Gist } from "../verdict/gist.tsx";
import { useSummary } from "../verdict/use-summary.ts";
import { OpenDiscussions } from "./line-discussion.tsx";
import { WarningList } from "./warning-list.tsx";

interface Props {
  task: Task;
  repositories: RepositoryChanges[];
  warnings: Warning[];
  unsent: number;
  onRefused: () => void;
  onClose: () => void;
}

const methods = [
  { value: "merge", label: "Merge commit" },
  { value: "squash", label: "Squash" },
] as const;

const EditedMessage = z.string().nullable();
/** Refusals that only a new review can mend. */
const OUTDATED = ["head_moved", "base_changed", "review_again"];

export function MergeDialog({ task, repositories, warnings, unsent, onRefused, onClose }: Props): ReactNode {
  // What was on screen when the dialog opened: a commit that lands later was not reviewed, and the server refuses.
  const [reviewed] = useState(repositories);
  const [landing] = useState(warnings.filter(({ uncommitted }) => !uncommitted));
  const [method, setMethod] = useStored("merge-method", MergeMethod, "merge");
  // A refusal closes the dialog for a new review, which must not cost what was written.
  const [edited, setEdited] = useStored(`merge-message:${task.id}`, EditedMessage, null);
  const [deleteBranch, setDeleteBranch] = useState(false);
  const merge = useCall(changeApi.merge, {
    onError: onRefused,
    onSuccess: ({ stage, merged }) => {
      if (stage === "done") toast.success([`Merged into ${merged.into}.`, ...merged.branches].join(" "));
      setEdited(null);
      onClose();
    },
  });
  const merging = reviewed.flatMap(({ head, ...rest }) => (head ? { ...rest, head } : []));
  const heads = Object.fromEntries(merging.map(({ repository, head }) => [repository, head]));
  const bases = Object.fromEntries(merging.map(({ repository, baseBranch }) => [repository, baseBranch]));
  const target = describeBases(merging.length > 0 ? merging : reviewed);
  const commits = merging.flatMap((repository) => repository.commits);
  const subjects = commits.filter((commit) => !commit.merge).map(({ subject }) => subject);
  const message = edited ?? mergeMessage(method, task, subjects);
  const continued = commits.some(({ earlier }) => earlier);
  const refusal = merge.error instanceof ApiError ? merge.error.code : "";
  const despiteMarkers = Boolean(task.conflict) || refusal === "conflict_markers";
  const stacked = describeStack(task);
  const { blocked, despiteChecks, control: override } = useOverride(task, merge.error);
  // Nobody merges before the gist is in front of them.
  const unread = useSummary(task).isPending;
  const unapproved = useApprovals(task).lacking;
  const mergeable = task.stage === "code_review" && !stacked && !OUTDATED.includes(refusal);
  const body = { method, heads, bases, message: edited ?? undefined, deleteBranch, despiteMarkers, despiteChecks };
  return (
    <Dialog
      onClose={onClose}
      title="Merge this task"
      description={stacked ?? `These commits go to ${target} upstream. The task is then done, and its sandbox ends.`}
    >
      <div className="flex flex-col gap-3">
        <ErrorText error={merge.error} />
        <ApprovalBanner task={task} repositories={reviewed} />
        <Gist task={task} />
        <OpinionBanner taskId={task.id} />
        <OpenDiscussions taskId={task.id} />
        {unsent > 0 && (
          <Banner tone="warning">You have {plural(unsent, "comment")} that the agent has not seen.</Banner>
        )}
        <ul className="divide-y rounded-lg border">
          {merging.map(({ repository, head, baseBranch, commitCount }) => (
            <li key={repository} className="flex flex-wrap items-center gap-x-2 px-3 py-2 wrap-anywhere">
              <span className="mr-auto font-medium">{repository}</span>
              <span className="text-muted">{plural(commitCount, "commit")} up to</span>
              <code title={head} className="text-xs">
                {shortId(head)}
              </code>
              <span className="text-muted">into</span>
              <code className="text-xs">{baseBranch}</code>
            </li>
          ))}
          {merging.length === 0 && <li className="px-3 py-2 text-muted">Nothing has been committed.</li>}
        </ul>
        {landing.length > 0 && (
          <div className="rounded-lg border">
            <p className="border-b px-3 py-1.5 font-medium">{plural(landing.length, "warning")}</p>
            <WarningList taskId={task.id} warnings={landing} className="max-h-44" onFollow={onClose} />
          </div>
        )}
        {!stacked && (
          <>
            <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
              <Segmented label="Merge method" value={method} options={methods} onChange={setMethod} />
              <span className="text-xs text-muted">
                {method === "merge" ? "Keeps each commit, with its author." : "Makes one commit of all the work."}
              </span>
            </div>
            <Field
              label="Commit message"
              hint={method === "squash" && "The commits' other authors are credited below it."}
            >
              <Textarea
                {...expendable}
                value={message}
                maxLength={MAX_MERGE_MESSAGE}
                onChange={(event) => setEdited(event.target.value)}
              />
            </Field>
            {edited !== null && (
              <Button variant="ghost" size="sm" className="self-start" onClick={() => setEdited(null)}>
                Use the usual message
              </Button>
            )}
            {!continued && (
              <Switch
                label="Delete the branch afterwards"
                hint={<span className="wrap-anywhere">{task.branch} is deleted upstream, unless it has moved on.</span>}
                checked={deleteBranch}
                onCheckedChange={setDeleteBranch}
              />
            )}
          </>
        )}
      </div>
      <DialogFooter>
        {mergeable && override}
        <Button onClick={onClose}>{mergeable ? "Go back" : "Close"}</Button>
        {mergeable && (
          <Button
            variant={despiteChecks ? "danger" : "primary"}
            icon={GitMerge}
            disabled={blocked || unread || unapproved}
            busy={merge.isPending}
            onClick={() => merge.mutate({ task: task.id, body })}
          >
            {method === "merge" ? "Merge" : "Squash and merge"}
            {(despiteMarkers || despiteChecks) && " anyway"}
          </Button>
        )}
      </DialogFooter>
    </Dialog>
  );
}
