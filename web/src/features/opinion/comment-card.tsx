import { describeReviewer, type OpinionComment, opinionApi } from "@deskhand/protocol";
import { clsx } from "clsx";
import { Pencil, Send, Trash2, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { useAllowed, useCall } from "../../data/index.ts";
import { Badge, Button, CallButton, ErrorText, Form, Textarea, useDraft } from "../../ui/index.ts";
import { focusInPlace } from "../comments/comment-form.tsx";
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
  const [edit, setEdit] = useDraft<{ text: string }>(`${task}/opinion/${number}`);
  const reword = useCall(opinionApi.change, { onSuccess: () => setEdit(null) });
  const mayWork = useAllowed("work");
  const comments = [number];
  const save = () => edit && reword.mutate({ task, body: { comments, ...edit } });
  const becoming = (state: "draft" | "dropped") =>
    ({ size: "sm", variant: "ghost", route: opinionApi.change, input: { task, body: { comments, state } } }) as const;
  return (
    <article
      aria-label={`Reviewer's comment ${number}`}
      className="flex flex-col gap-1 rounded-lg border bg-raised px-3 py-1.5 font-sans text-sm shadow-xs"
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
          {mayWork && state === "draft" && !edit && (
            <>
              <Button size="sm" variant="ghost" icon={Pencil} onClick={() => setEdit({ text })}>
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
      {edit ? (
        <Form onSubmit={save} className="flex flex-col gap-2 pb-1">
          <Textarea
            ref={focusInPlace}
            aria-label="Comment"
            maxLength={20_000}
            value={edit.text}
            onChange={({ target }) => setEdit({ text: target.value })}
            onKeyDown={({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && save()}
          />
          <ErrorText error={reword.error} />
          <div className="flex justify-end gap-2">
            <Button size="sm" variant="ghost" onClick={() => setEdit(null)}>
              Discard the edit
            </Button>
            <Button size="sm" type="submit" disabled={edit.text.trim() === ""} busy={reword.isPending}>
              Save
            </Button>
          </div>
        </Form>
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
