import type { ChangeEvent, ReactNode } from "react";
import { useStoredText } from "../../data/index.ts";
import { expendable, Field, Textarea } from "../../ui/index.ts";
import { AttachButton, AttachmentList } from "./attachment-controls.tsx";
import { useAttachments } from "./use-attachments.ts";

/** What a task that is yet to be made will be asked, with its files. Both survive a reload. */
export function usePrompt(textKey: string, draft: string) {
  const [text, setText] = useStoredText(textKey);
  const attachments = useAttachments(draft);
  return {
    attachments,
    ready: text.trim() !== "" && attachments.ready,
    /** Its part of the request that makes the task. */
    body: { prompt: text, attachments: attachments.files.map(({ id }) => id) },
    field: {
      value: text,
      onChange: ({ target }: ChangeEvent<HTMLTextAreaElement>) => setText(target.value),
      onPaste: attachments.onPaste,
    },
    clear(): void {
      setText("");
      attachments.remove(attachments.files);
    },
  };
}

interface Props {
  prompt: ReturnType<typeof usePrompt>;
  label: string;
  rows: number;
  placeholder?: string;
  /** Beside the button that attaches files. */
  hint?: string;
  /** Between the text and its files. */
  children?: ReactNode;
}

export function PromptFields({
  prompt,
  label,
  hint = "Attach, drop or paste files",
  children,
  ...area
}: Props): ReactNode {
  return (
    <div className="space-y-2">
      <Field label={label}>
        <Textarea {...expendable} {...area} {...prompt.field} />
      </Field>
      {children}
      <AttachmentList attachments={prompt.attachments} />
      <div className="flex items-center gap-1 text-xs text-muted">
        <AttachButton attachments={prompt.attachments} /> {hint}
      </div>
    </div>
  );
}
