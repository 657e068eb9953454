import { commentApi, type Discussion, isUnsent, type PostedComment, plural, type Task } from "@deskhand/protocol";
import { Check, Pencil, Reply, Undo2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, useAllowed, useMe } from "../../data/index.ts";
import { Badge, Button, CallButton, IconButton, RemoveButton, TimeAgo } from "../../ui/index.ts";
import { CommentForm, useComposing } from "./comment-form.tsx";
import { SendButton } from "./send-dialog.tsx";

function Comment({ task, comment }: { task: Task; comment: PostedComment }): ReactNode {
  const { number, author, text, edited, sentBy, createdAt } = comment;
  const mayChange = useMe().data?.person.id === author.id && sentBy === null;
  const edit = useComposing(`${task.id}/comments/${number}`);
  const it = { task: task.id, comment: String(number) };
  return (
    <li>
      <div className="flex min-h-7 flex-wrap items-center gap-x-2 text-xs text-muted">
        <span className="truncate font-medium text-fg">{author.name}</span>
        <TimeAgo at={createdAt} />
        {edited && <span>edited</span>}
        {sentBy && <span className="truncate text-success">Sent to the agent by {sentBy.name}</span>}
        {mayChange && !edit.writing && (
          <span className="-mr-1.5 ml-auto flex">
            <IconButton icon={Pencil} label="Edit your comment" onClick={() => edit.write(text)} />
            <RemoveButton
              label="Delete your comment"
              description="It is deleted for everyone. Replies to it stay."
              confirmLabel="Delete"
              onConfirm={() => api.call(commentApi.remove, it)}
            />
          </span>
        )}
      </div>
      {!edit.writing && <p className="pb-1 whitespace-pre-wrap wrap-anywhere">{text}</p>}
      <CommentForm
        {...edit}
        label="Comment"
        action="Save"
        save={(body) => api.call(commentApi.edit, { ...it, body })}
      />
    </li>
  );
}

interface Props {
  task: Task;
  discussion: Discussion;
  /** What it is about, unless it stands there. */
  children?: ReactNode;
}

/** A posted comment and its replies. Once it is resolved it takes one line. */
export function DiscussionCard({ task, discussion, children }: Props): ReactNode {
  const { number, beganBy, resolvedBy, comments } = discussion;
  const [unfolded, setUnfolded] = useState(false);
  const began = useMe().data?.person.id === beganBy.id;
  const mayResolve = useAllowed("work") || began;
  const reply = useComposing(`${task.id}/comments/${number}/reply`);
  const it = { task: task.id, comment: String(number) };
  return (
    <article
      aria-label={`Discussion ${number}`}
      tabIndex={-1}
      className="flex flex-col rounded-lg outline-none border bg-raised px-3 py-1.5 font-sans text-sm shadow-xs"
    >
      {children && <div className="flex min-h-7 min-w-0 items-center gap-2 text-xs text-muted">{children}</div>}
      {(!resolvedBy || unfolded) && (
        <ol>
          {comments.map((comment) => (
            <Comment key={comment.number} task={task} comment={comment} />
          ))}
        </ol>
      )}
      <CommentForm
        {...reply}
        label="Reply"
        action="Reply"
        save={(body) => api.call(commentApi.reply, { ...it, body })}
      />
      <div className="-mx-1.5 flex flex-wrap items-center gap-x-0.5">
        {resolvedBy && (
          <Badge tone="success" className="ml-1.5 max-w-full">
            <span className="truncate">Resolved by {resolvedBy.name}</span>
          </Badge>
        )}
        {resolvedBy && (
          <Button size="sm" variant="ghost" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
            {plural(comments.length, "comment")}
          </Button>
        )}
        {!resolvedBy && !reply.writing && (
          <Button size="sm" variant="ghost" icon={Reply} onClick={() => reply.write("")}>
            Reply…
          </Button>
        )}
        {mayResolve && (
          <CallButton
            size="sm"
            variant="ghost"
            icon={resolvedBy ? Undo2 : Check}
            route={commentApi.resolve}
            input={{ ...it, body: { resolved: !resolvedBy } }}
          >
            {resolvedBy ? "Reopen" : "Resolve"}
          </CallButton>
        )}
        <SendButton size="sm" variant="ghost" task={task} discussions={[discussion].filter(isUnsent)}>
          Send…
        </SendButton>
      </div>
    </article>
  );
}
