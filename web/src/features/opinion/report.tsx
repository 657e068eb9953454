import { describeOpinion, describeReviewer, isReviewing, type Opinion, opinionApi, shortId } from "@deskhand/protocol";
import { Eye, Send } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Badge, CallButton, DialogButton, inks, Spinner, TimeAgo } from "../../ui/index.ts";
import { paths } from "../../ui/navigation/index.ts";
import { fileKey } from "../diff/rows.ts";
import { LongText } from "../thread/long-text.tsx";
import { CommentCard } from "./comment-card.tsx";
import { draftsOf } from "./use-opinions.ts";
import { WatchDialog } from "./watch-dialog.tsx";

interface Props {
  taskId: string;
  opinion: Opinion;
  /** A comment was followed to its file. */
  onFollow?: () => void;
}

const stateInks: Partial<Record<Opinion["state"], string>> = {
  failed: inks.danger,
  cut_short: inks.warning,
  cancelled: inks.warning,
};

/** One opinion: whose it is, how it ended, and what it says. */
export function Report({ taskId: task, opinion, onFollow }: Props): ReactNode {
  const { state, stale, reviewed, summary, comments, createdAt } = opinion;
  const drafts = draftsOf(opinion).map(({ number }) => number);
  return (
    <div className="flex flex-col gap-2">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <span className="font-medium wrap-anywhere">{describeReviewer(opinion)}</span>
        <span className="text-xs text-muted">
          on <code>{reviewed.map(({ commit }) => shortId(commit)).join(", ")}</code> · <TimeAgo at={createdAt} />
        </span>
        {stale && <Badge tone="warning">Stale: the branch has moved</Badge>}
      </div>
      <div className="flex flex-wrap items-center gap-2">
        {isReviewing(opinion) && <Spinner />}
        <p role="status" className={`min-w-0 flex-1 basis-40 wrap-anywhere ${stateInks[state] ?? ""}`}>
          {describeOpinion(opinion)}
        </p>
        {isReviewing(opinion) && (
          <>
            <DialogButton size="sm" icon={Eye} dialog={(close) => <WatchDialog opinion={opinion} onClose={close} />}>
              Watch
            </DialogButton>
            <CallButton size="sm" route={opinionApi.cancel} input={{ task }}>
              Cancel the review
            </CallButton>
          </>
        )}
        {drafts.length > 1 && (
          <CallButton size="sm" icon={Send} route={opinionApi.send} input={{ task, body: { comments: drafts } }}>
            Send all {drafts.length}
          </CallButton>
        )}
      </div>
      {summary && (
        <blockquote className="border-l-2 pl-3">
          <LongText markdown text={summary} characters={600} lines={6} />
        </blockquote>
      )}
      {comments.map((comment) => (
        <CommentCard key={comment.number} taskId={task} comment={comment}>
          <Link
            href={paths.changesOfFile(task, fileKey(comment.repository, comment.path))}
            onClick={() => onFollow?.()}
            className="max-w-full shrink-0 truncate py-1 font-mono font-medium text-accent hover:underline"
          >
            {comment.path}:{comment.line}
          </Link>
          <code className="truncate">{comment.quote}</code>
        </CommentCard>
      ))}
    </div>
  );
}
