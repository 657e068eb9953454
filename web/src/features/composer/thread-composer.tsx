import { type Task, taskApi } from "@deskhand/protocol";
import { ArrowUp, ListEnd, Square } from "lucide-react";
import type { ReactNode, Ref } from "react";
import { takesMessages, useAllowed, useMe } from "../../data/index.ts";
import { Button, CallButton, IconButton } from "../../ui/index.ts";
import { AttachButton, AttachmentList } from "../attachments/attachment-controls.tsx";
import { FollowUpButton } from "../follow-up/follow-up.tsx";
import { GrowingField } from "./growing-field.tsx";
import { UnsentList } from "./unsent-list.tsx";
import { isAsking, promptFor, useComposer } from "./use-composer.ts";

export function ThreadComposer({ task, field }: { task: Task; field?: Ref<HTMLTextAreaElement> }): ReactNode {
  const composer = useComposer(task.id, "thread", { answers: isAsking(task) });
  const { attachments } = composer;
  const mayWork = useAllowed("work");
  const held = composer.empty || !attachments.ready;
  const isViewer = useMe().isSuccess && !mayWork;
  if (isViewer) {
    return (
      <p className="shrink-0 border-t px-3 py-2.5 text-xs text-muted">
        As a viewer you can watch this task, and comment on its plan and changes.
      </p>
    );
  }
  if (!takesMessages(task)) {
    return (
      <div className="flex shrink-0 items-center justify-between gap-3 border-t px-3 py-2.5">
        <p className="text-xs text-muted">
          {task.stage === "cancelled"
            ? "This task was cancelled. Resume it to send a message."
            : "This task is done, and takes no more messages."}
        </p>
        {task.stage === "done" && <FollowUpButton task={task} />}
      </div>
    );
  }
  return (
    <div className="shrink-0 px-3 pb-3">
      <UnsentList composer={composer} />
      <div
        className="rounded-xl border border-line-strong bg-raised shadow-xs has-[textarea:focus]:border-accent has-[textarea:focus]:ring-2 has-[textarea:focus]:ring-accent/20 data-over:border-accent data-over:bg-accent-soft"
        {...attachments.drop}
      >
        <AttachmentList attachments={attachments} className="px-2 pt-2" />
        <div className="flex px-3 pt-2.5">
          <GrowingField
            ref={field}
            aria-label="Message"
            placeholder={promptFor(task)}
            onPaste={attachments.onPaste}
            {...composer.field}
          />
        </div>
        <div className="flex items-center justify-end gap-1 p-1.5">
          <span className="mr-auto flex">
            <AttachButton attachments={attachments} />
          </span>
          {task.working && (
            <>
              <CallButton size="sm" variant="ghost" icon={Square} route={taskApi.interrupt} input={{ task: task.id }}>
                Interrupt
              </CallButton>
              <Button
                size="sm"
                variant="ghost"
                icon={ListEnd}
                title={isAsking(task) ? "Send after this turn, not as the answer" : "Send after this turn (Alt+Enter)"}
                disabled={held}
                onClick={() => composer.send("queue")}
              >
                Queue
              </Button>
            </>
          )}
          <IconButton variant="primary" icon={ArrowUp} label="Send" {...composer.sendButton} disabled={held} />
        </div>
      </div>
    </div>
  );
}
