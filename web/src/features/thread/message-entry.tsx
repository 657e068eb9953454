import { type Entry, FIRST_PERSON } from "@deskhand/protocol";
import { clsx } from "clsx";
import { Check, CircleSlash, Clock } from "lucide-react";
import { type ReactNode, use } from "react";
import { useNameOf } from "../../data/index.ts";
import { ReadOnly } from "../../data/read-only.ts";
import { Badge } from "../../ui/index.ts";
import { MessageFiles } from "../files/thread-files.tsx";
import { LongText } from "./long-text.tsx";
import { MessageMenu } from "./message-menu.tsx";
import { readReview } from "./review-comments.ts";
import { SentReview } from "./sent-review.tsx";

type Message = Extract<Entry, { kind: "message" }>;

const icons = { pending: Clock, delivered: Check, withdrawn: CircleSlash };

function deliveryOf({ delivery, mode }: Message): string {
  if (delivery === "delivered") return "Delivered";
  if (delivery === "withdrawn") return "Not delivered";
  return mode === "queue" ? "Queued" : "Waiting for the agent";
}

export function MessageEntry({ taskId, entry }: { taskId: string; entry: Message }): ReactNode {
  const byPerson = entry.author === "person";
  const readOnly = use(ReadOnly);
  // A message that is older than people is the first administrator's.
  const person = useNameOf()(entry.by ?? { id: FIRST_PERSON, name: "Owner" }) ?? "You";
  const Icon = icons[entry.delivery];
  const review = byPerson && readReview(entry.text);
  const sent = new Date(entry.createdAt);
  return (
    <div
      className={clsx(
        "my-1.5 rounded-lg px-3 py-2",
        byPerson ? "bg-accent-soft" : "border border-dashed border-line-strong",
      )}
    >
      <div className="mb-1 flex items-center gap-2 text-xs text-muted">
        <span className="min-w-0 truncate font-medium text-fg">{byPerson ? person : "Deskhand"}</span>
        <time dateTime={entry.createdAt} title={sent.toLocaleString()} className="mr-auto shrink-0">
          {sent.toLocaleTimeString([], { timeStyle: "short" })}
        </time>
        {entry.repeated && (
          <Badge tone="warning" title="Sent again, after a crash left its delivery unknown">
            Possible repeat
          </Badge>
        )}
        <span className="flex shrink-0 items-center gap-1">
          <Icon aria-hidden className="size-3" />
          {deliveryOf(entry)}
        </span>
        {!readOnly && <MessageMenu taskId={taskId} entry={entry} />}
      </div>
      {review ? (
        <SentReview review={review} />
      ) : (
        <LongText text={entry.text} characters={byPerson ? 900 : 240} lines={byPerson ? 10 : 3} />
      )}
      {entry.attachments && entry.attachments.length > 0 && <MessageFiles files={entry.attachments} />}
    </div>
  );
}
