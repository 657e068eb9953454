import { describeReviewer, type OpinionComment, opinionApi } from "@deskhand/protocol";
import { clsx } from "clsx";
import { Pencil, Send, Trash2, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { api, useAllowed } from "../../data/index.ts";
import { Badge, Button, CallButton } from "../../ui/index.ts";
import { CommentForm, useComposing } from "../comments/comment-form.tsx";
import { useOpinions } from "./use-opinions.ts";

interface Props {
  taskId: string;
  comment: OpinionComment;
  /** What the comment is about, or who wrote it. */
  children: ReactNode;
}

/** A reviewer's comment. Its text is plain, so that a person sees all that they would send. */
export function CommentCard({ taskId: task, comment, children }: Props): ReactNode {
  const { number, text, state, edited } = comment;
  const edit = useComposing(`${task}/opinion/${number}`);
  const mayWork = useAllowed("work");
  const comments = [number];
  const save = ({ text }: { text: string }) => api.call(opinionApi.change, { task, body: { comments, text } });
  const becoming = (state: "draft" | "dropped") =>
    ({ size: "sm", variant: "ghost", route: opinionApi.change, input: { task, body: { comments, state } } }) as const;
  return (
    <article
      aria-label={`Reviewer's comment ${number}`}
      tabIndex={-1}
      className="flex flex-col gap-1 rounded-lg border bg-raised px-3 py-1.5 font-sans text-sm shadow-xs outline-none"
    >
      <div className="flex min-h-7 flex-wrap items-center gap-x-2 text-xs text-muted">
        <div className="flex min-w-0 flex-1 basis-52 items-center gap-2">{children}</div>
        {edited && <Badge>Reworded</Badge>}
        {state === "sent" && <Badge tone="success">Sent</Badge>}
        {state === "dropped" && <Badge>Dropped</Badge>}
        <div className="-mr-1.5 ml-auto flex empty:hidden">
          {state === "dropped" && (
            <CallButton {...becoming("draft")} icon={Undo2}>
              Restore
            </CallButton>
          )}
          {mayWork && state === "draft" && !edit.writing && (
            <>
              <Button size="sm" variant="ghost" icon={Pencil} onClick={() => edit.write(text)}>
                Edit
              </Button>
              <CallButton {...becoming("dropped")} icon={Trash2}>
                Drop
              </CallButton>
              <CallButton size="sm" icon={Send} route={opinionApi.send} input={{ task, body: { comments } }}>
                Send
              </CallButton>
            </>
          )}
        </div>
      </div>
      {edit.writing ? (
        <CommentForm {...edit} label="Comment" action="Save" discard="Discard the edit" save={save} />
      ) : (
        <p className={clsx("pb-1 whitespace-pre-wrap wrap-anywhere", state === "dropped" && "truncate text-muted")}>
          {text}
        </p>
      )}
    </article>
  );
}

/** The same under its line in the diff. `outdated` says that the line is no longer there. */
export function LineCard(props: { taskId: string; number: number; outdated: boolean }): ReactNode {
  const { taskId, number, outdated } = props;
  const isIt = (comment: OpinionComment) => comment.number === number;
  const opinion = useOpinions(taskId).data?.find(({ comments }) => comments.some(isIt));
  const comment = opinion?.comments.find(isIt);
  if (!opinion || !comment) return null;
  return (
    <CommentCard taskId={taskId} comment={comment}>
      <Badge tone="accent">Second opinion</Badge>
      {(outdated || opinion.stale) && <Badge tone="warning">{outdated ? "Its line is gone" : "Stale"}</Badge>}
      <span className="truncate">{describeReviewer(opinion)}</span>
    </CommentCard>
  );
}
