import { commentApi, type Discussion, describePlace, plural, type Task } from "@deskhand/protocol";
import { Send } from "lucide-react";
import { type ReactNode, useState } from "react";
import { hasEnded, useAllowed, useCall } from "../../data/index.ts";
import { Button, type ButtonLook, Dialog, DialogForm, toast } from "../../ui/index.ts";
import { SteeringWarning } from "../approval/steering-warning.tsx";

function InFull({ discussion: { place, comments } }: { discussion: Discussion }): ReactNode {
  return (
    <li className="space-y-1.5 px-3 py-2 whitespace-pre-wrap wrap-anywhere">
      <code className="text-xs">{describePlace(place)}</code>
      {place.quote && <blockquote className="border-l-2 border-line-strong pl-2 text-muted">{place.quote}</blockquote>}
      {comments.map(({ number, author, text }) => (
        <p key={number}>
          <span className="block text-xs font-medium">{author.name}</span>
          {text}
        </p>
      ))}
    </li>
  );
}

function SendDialog({ task, read, onClose }: { task: Task; read: Discussion[]; onClose: () => void }): ReactNode {
  const count = plural(read.length, "discussion");
  const send = useCall(commentApi.send, {
    onSuccess() {
      toast.success(`Sent ${count} to the agent`);
      onClose();
    },
  });
  const discussions = read.map(({ number, revision }) => ({ number, revision }));
  return (
    <Dialog
      title={`Send ${count} to the agent?`}
      description="It gets all of this, as one message from you."
      onClose={onClose}
    >
      <DialogForm
        label="Send to the agent"
        call={send}
        onCancel={onClose}
        onSubmit={() => send.mutate({ task: task.id, body: { discussions } })}
      >
        <ul aria-label="What the agent gets" className="divide-y rounded-lg border">
          {read.map((discussion) => (
            <InFull key={discussion.number} discussion={discussion} />
          ))}
        </ul>
        <SteeringWarning task={task} deed="send this" />
      </DialogForm>
    </Dialog>
  );
}

type Props = ButtonLook & { task: Task; discussions: Discussion[]; children: ReactNode };

/** Shows every word that would go, as it was at the click. The server refuses if any has changed since. */
export function SendButton({ task, discussions, ...button }: Props): ReactNode {
  const [read, setRead] = useState<Discussion[] | null>(null);
  const offered = useAllowed("work") && !hasEnded(task) && discussions.length > 0;
  return (
    <>
      {offered && <Button {...button} icon={Send} onClick={() => setRead(discussions)} />}
      {read && <SendDialog task={task} read={read} onClose={() => setRead(null)} />}
    </>
  );
}
