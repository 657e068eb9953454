import { type CommentPlace, commentApi, describePlace, isUnsent, plural, type Task } from "@deskhand/protocol";
import { MessagesSquare } from "lucide-react";
import type { ReactNode } from "react";
import { useAllowed, useCall, useMe } from "../../data/index.ts";
import { Button, Dialog, DialogButton, DialogFooter, toast } from "../../ui/index.ts";
import { SteeringWarning } from "../approval/steering-warning.tsx";
import { DiscussionCard } from "./discussion-card.tsx";
import { SendButton } from "./send-dialog.tsx";
import { isOpen, useDiscussions } from "./use-discussions.ts";

interface PostProps {
  task: Task;
  drafts: { id: string; text: string; place: CommentPlace }[];
  onPosted(ids: string[]): void;
}

/** Shows a person's drafts to the others. For a viewer, that is all that can be done with them. */
export function PostButton({ task, drafts, onPosted }: PostProps): ReactNode {
  const maySend = useAllowed("work");
  const post = useCall(commentApi.post, {
    onError: toast.error,
    onSuccess: (_, { body }) => onPosted(body.comments.flatMap(({ key }) => key ?? [])),
  });
  if (!useMe().data?.team || drafts.length === 0) return null;
  const comments = drafts.map(({ id, text, place }) => ({ key: id, text, place }));
  return (
    <>
      <SteeringWarning task={task} deed="send comments to the agent" className="order-first basis-full text-warning" />
      <Button
        variant={maySend ? "secondary" : "primary"}
        icon={MessagesSquare}
        title="For people to discuss. Nothing goes to the agent."
        busy={post.isPending}
        onClick={() => post.mutate({ task: task.id, body: { comments } })}
      >
        Post {plural(drafts.length, "comment")}
      </Button>
    </>
  );
}

/** Lists all of them, also those whose file has left the diff. */
export function DiscussionsButton({ task, on }: { task: Task; on: CommentPlace["on"] }): ReactNode {
  const all = useDiscussions(task.id, on);
  const [open, unsent] = [all.filter(isOpen), all.filter(isUnsent)];
  const list = (close: () => void) => (
    <Dialog title="Discussions" description="The agent sees one only when a member sends it." onClose={close}>
      <div className="flex flex-col gap-2">
        {all.map((discussion) => (
          <DiscussionCard key={discussion.number} task={task} discussion={discussion}>
            <code className="max-w-2/3 shrink-0 truncate">{describePlace(discussion.place)}</code>
            <span className="truncate border-l-2 pl-2 empty:hidden">{discussion.place.quote}</span>
          </DiscussionCard>
        ))}
      </div>
      <DialogFooter>
        <SendButton variant="primary" task={task} discussions={unsent}>
          Send {plural(unsent.length, "discussion")}…
        </SendButton>
      </DialogFooter>
    </Dialog>
  );
  if (all.length === 0) return null;
  return (
    <DialogButton variant="ghost" dialog={list}>
      {open.length > 0 ? plural(open.length, "open discussion") : plural(all.length, "resolved discussion")}
    </DialogButton>
  );
}
