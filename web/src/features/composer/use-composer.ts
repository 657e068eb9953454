import type { MessageMode, Task } from "@deskhand/protocol";
import type { ComponentProps, KeyboardEvent } from "react";
import { useStoredText } from "../../data/index.ts";
import { type Attachments, drafts, useAttachments } from "../attachments/use-attachments.ts";
import { type Outbox, type Outgoing, useOutbox } from "./use-outbox.ts";

export interface Composer {
  empty: boolean;
  outbox: Outbox;
  attachments: Attachments;
  field: ComponentProps<"textarea">;
  sendButton: { disabled: boolean; busy: boolean; onClick(): void };
  send(mode: MessageMode): void;
  /** Takes an unsent message back into the field. */
  edit(message: Outgoing): void;
}

export function promptFor({ needs, working, sandbox }: Task): string {
  if (needs?.kind === "question") return "Answer the question…";
  if (working) return "Redirect the agent…";
  return sandbox.state === "sleeping" ? "Send a message to wake the agent…" : "Message the agent…";
}

/** What is typed under a question is its answer. Queued, it would wait for a turn that is waiting for it. */
export function isAsking({ needs }: Task): boolean {
  return needs?.kind === "question";
}

/**
 * A draft that survives a reload. `place` keeps apart the drafts of two fields for one task. In a field that `answers`,
 * Alt+Enter does what Enter does.
 */
export function useComposer(taskId: string, place: "thread" | "stream", { answers }: { answers: boolean }): Composer {
  const [text, setText] = useStoredText(`draft:${taskId}:${place}`);
  const outbox = useOutbox(taskId, place);
  const attachments = useAttachments(drafts.message(taskId, place));
  const empty = text.trim() === "";

  function send(mode: MessageMode): void {
    if (empty || !attachments.ready) return;
    outbox.send(text, mode, attachments.files);
    attachments.remove(attachments.files);
    setText("");
  }

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): void {
    // These keys belong to an input method. Safari ends the composition first, and marks its Enter only by 229.
    if (event.nativeEvent.isComposing || event.keyCode === 229) return;
    if (event.key === "Escape") event.currentTarget.blur();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    send(event.altKey && !answers ? "queue" : "redirect");
  }

  return {
    empty,
    outbox,
    attachments,
    send,
    sendButton: { disabled: empty, busy: outbox.sending && empty, onClick: () => send("redirect") },
    field: { value: text, rows: 1, enterKeyHint: "send", onKeyDown, onChange: ({ target }) => setText(target.value) },
    edit(message) {
      setText(empty ? message.text : `${message.text}\n${text}`);
      attachments.add(message.files ?? []);
      outbox.remove(message);
    },
  };
}
