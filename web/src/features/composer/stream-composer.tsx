import type { Task } from "@deskhand/protocol";
import { clsx } from "clsx";
import { CornerDownLeft, MessageCircleQuestion } from "lucide-react";
import type { ReactNode, Ref } from "react";
import { IconButton } from "../../ui/index.ts";
import { GrowingField } from "./growing-field.tsx";
import { UnsentList } from "./unsent-list.tsx";
import { isAsking, promptFor, useComposer } from "./use-composer.ts";

/**
 * A real text field over the picture. It is always there, only unseen, so the browser does all the work of
 * input methods, dead keys and pasting, from the first keystroke on.
 */
export function StreamComposer({ task, field }: { task: Task; field: Ref<HTMLTextAreaElement> }): ReactNode {
  const composer = useComposer(task.id, "stream", { answers: isAsking(task) });
  const question = task.needs?.kind === "question" ? task.needs.text : null;
  const inUse = !composer.empty || composer.outbox.sending || composer.outbox.unsent.length > 0;
  return (
    <div
      className={clsx(
        "absolute inset-x-3 bottom-[4%] mx-auto max-w-xl transition-opacity duration-100",
        !inUse && "pointer-events-none opacity-0 focus-within:pointer-events-auto focus-within:opacity-100",
      )}
    >
      <UnsentList composer={composer} />
      <div className="rounded-xl border border-line-strong bg-raised shadow-float focus-within:border-accent focus-within:ring-3 focus-within:ring-accent/30">
        {question && (
          <p className="flex gap-2 border-b px-3.5 py-2">
            <MessageCircleQuestion aria-hidden className="mt-0.5 size-4 shrink-0 text-warning" />
            <span className="line-clamp-3 wrap-anywhere">{question}</span>
          </p>
        )}
        <div className="flex items-end gap-2 py-1.5 pr-1.5 pl-3.5">
          <div className="flex min-w-0 flex-1 py-1">
            <GrowingField
              ref={field}
              aria-label="Type over the desktop"
              placeholder={promptFor(task)}
              {...composer.field}
            />
          </div>
          <IconButton variant="primary" icon={CornerDownLeft} label="Send what you typed" {...composer.sendButton} />
        </div>
      </div>
    </div>
  );
}
