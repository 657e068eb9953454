import type { Entry } from "@deskhand/protocol";
import { createContext, type RefObject } from "react";
import { useStoredText } from "../../data/index.ts";
import { drafts, useAttachments } from "../attachments/use-attachments.ts";

/** The field of the composer under the thread. */
export const ComposerField = createContext<RefObject<HTMLTextAreaElement | null> | null>(null);

/** Puts sent messages back in the thread's composer, with their files, ahead of whatever is typed there. */
export function useOffer(taskId: string): (messages: Entry[]) => void {
  const [, setText] = useStoredText(`draft:${taskId}:thread`);
  const { add } = useAttachments(drafts.message(taskId));
  return (messages) => {
    setText((typed) => [...new Set([...messages.map(({ text }) => text), typed])].filter(Boolean).join("\n\n"));
    add(messages.flatMap((message) => (message.kind === "message" ? (message.attachments ?? []) : [])));
  };
}
