import { changeApi, describeStack, plural, type RepositoryChanges, type Task, type Warning } from "@deskhand/protocol";
import { GitMerge, Send } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAllowed, useCall } from "../../data/index.ts";
import { Button, Dialog, Kbd, toast } from "../../ui/index.ts";
import { DraftCard } from "../comments/draft-card.tsx";
import { ReviewBar } from "../comments/review-bar.tsx";
import { DiscussionsButton, PostButton } from "../comments/team-buttons.tsx";
import type { Drafts } from "../comments/use-drafts.ts";
import { fileKey, type LineDraft, locate } from "../diff/rows.ts";
import { OpenPullButton } from "../forges/open-pull-dialog.tsx";
import { MergeDialog } from "./merge-dialog.tsx";
import { UpdateButton } from "./update-button.tsx";
import type { Patches } from "./use-patches.ts";

interface Props {
  task: Task;
  repositories: RepositoryChanges[];
  warnings: Warning[];
  patches: Patches["byFile"];
  drafts: Drafts<LineDraft>;
  /** The whole diff is on screen, and not one commit's. */
  canComment: boolean;
  /** A refusal often means that the diff on screen is out of date. */
  reload: () => void;
}

function Status({ task, canComment }: Pick<Props, "task" | "canComment">): ReactNode {
  if (task.stage === "done") return "This work is merged.";
  if (task.stage === "cancelled") return "This task was cancelled. Resume it to review its work.";
  if (task.stage !== "code_review") return task.waiting ?? "The work can be merged once the agent has finished.";
  const obstacle = task.conflict ?? describeStack(task);
  if (obstacle) return obstacle;
  if (!canComment) return "To comment, show all changes.";
  return (
    <>
      Click a line's number to comment
      <span className="max-sm:hidden">
        , or use <Kbd>j</Kbd> <Kbd>k</Kbd> <Kbd>Enter</Kbd>
      </span>
    </>
  );
}

/** A draft as it stands in the diff on screen, where its line may have moved. */
function placed({ id: _, ...comment }: LineDraft, patches: Props["patches"]) {
  const patch = patches.get(fileKey(comment.repository, comment.path));
  const line = patch && !(patch instanceof Error) ? locate(comment, patch)?.[comment.side] : undefined;
  return { ...comment, line: line ?? comment.line };
}

export function ReviewActions({ task, repositories, warnings, patches, drafts, canComment, reload }: Props): ReactNode {
  const [dialog, setDialog] = useState<"merge" | "drafts" | null>(null);
  // The list has its own cursor: the diff behind it must not open a second field for the same draft.
  const [editing, edit] = useState<string | null>(null);
  const comment = useCall(changeApi.comment, { onError: reload });
  const mayWork = useAllowed("work");
  const count = drafts.ready.length;

  function send(): void {
    const batch = drafts.ready;
    const seen = Object.fromEntries(repositories.map(({ repository, to }) => [repository, to]));
    const comments = batch.map((draft) => placed(draft, patches));
    // Not `mutate`'s callbacks: they are dropped if the reader leaves the tab, and the batch would be sent twice.
    comment.mutateAsync({ task: task.id, body: { seen, comments } }).then(
      () => {
        drafts.remove(batch.map(({ id }) => id));
        toast.success(`Sent ${plural(batch.length, "comment")} to the agent`);
      },
      () => {},
    );
  }

  return (
    <ReviewBar status={<Status task={task} canComment={canComment} />} error={comment.error}>
      {count > 0 && (
        <Button variant="ghost" onClick={() => setDialog("drafts")}>
          Show drafts
        </Button>
      )}
      <DiscussionsButton task={task} on="changes" />
      <PostButton
        task={task}
        drafts={drafts.ready.map((draft) => ({ ...draft, place: { ...placed(draft, patches), on: "changes" } }))}
        onPosted={drafts.remove}
      />
      {mayWork && count > 0 && task.stage !== "done" && (
        <Button variant="primary" icon={Send} busy={comment.isPending} onClick={send}>
          Send {plural(count, "comment")}
        </Button>
      )}
      {mayWork && <UpdateButton task={task} repositories={repositories} />}
      {mayWork && <OpenPullButton task={task} />}
      {mayWork && task.stage === "code_review" && (
        <Button
          variant={count > 0 || task.pullRequests.length > 0 || task.stackedOn ? "secondary" : "primary"}
          icon={GitMerge}
          onClick={() => setDialog("merge")}
        >
          Merge…
        </Button>
      )}
      {dialog === "merge" && (
        <MergeDialog
          onRefused={reload}
          task={task}
          repositories={repositories}
          warnings={warnings}
          unsent={count}
          onClose={() => setDialog(null)}
        />
      )}
      <Dialog
        open={dialog === "drafts"}
        onClose={() => setDialog(null)}
        title="Draft comments"
        description={mayWork ? "They go to the agent together, as one message." : "Others see them once you post them."}
      >
        <div className="flex flex-col gap-2">
          {drafts.all
            .filter(({ id, text }) => text.trim() !== "" || id === editing)
            .map((draft) => (
              <DraftCard key={draft.id} draft={draft} drafts={{ ...drafts, editing, edit }}>
                <code className="truncate">
                  {draft.path}:{placed(draft, patches).line}
                </code>
              </DraftCard>
            ))}
          {count === 0 && <p className="text-muted">No drafts are left.</p>}
        </div>
      </Dialog>
    </ReviewBar>
  );
}
