import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useRef } from "react";
import { randomKey } from "../../data/index.ts";
import { Button, ErrorText, expendable, Form, Textarea, useDraft } from "../../ui/index.ts";

interface Writing {
  text: string;
  /** Keeps a request that is tried again from being posted twice. */
  key: string;
}

export interface Composing {
  writing: Writing | null;
  /** Null gives it up. */
  write(text: string | null): void;
}

/** What is being typed. It outlives its card, which a diff unmounts when it scrolls away. */
export function useComposing(draftKey: string): Composing {
  const [writing, set] = useDraft<Writing>(draftKey);
  return { writing, write: (text) => set(text === null ? null : { text, key: randomKey() }) };
}

// A virtual list mounts the field again when it nears the screen, which must not move the page.
const focusInPlace = (field: HTMLElement | null): void => field?.focus({ preventScroll: true });

type Props = Composing & { label: string; action: string; discard?: string; save(writing: Writing): Promise<unknown> };

export function CommentForm({ writing, write, label, action, discard = "Discard", save }: Props): ReactNode {
  const form = useRef<HTMLFormElement>(null);
  function close(): void {
    // The keyboard would otherwise start again from the top of the page.
    form.current?.closest("article")?.focus({ preventScroll: true });
    write(null);
  }
  const saving = useMutation({ mutationFn: save, onSuccess: close });
  if (!writing) return null;
  const isReady = writing.text.trim() !== "" && !saving.isPending;
  const submit = () => isReady && saving.mutate(writing);
  return (
    <Form ref={form} onSubmit={submit} className="flex flex-col gap-2 pb-1" {...expendable}>
      <Textarea
        ref={focusInPlace}
        aria-label={label}
        rows={2}
        maxLength={20_000}
        value={writing.text}
        readOnly={saving.isPending}
        onChange={({ target }) => write(target.value)}
        onKeyDown={({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && submit()}
      />
      <ErrorText error={saving.error} />
      <div className="flex justify-end gap-2">
        <Button size="sm" variant="ghost" onClick={close}>
          {discard}
        </Button>
        <Button size="sm" type="submit" disabled={!isReady} busy={saving.isPending}>
          {action}
        </Button>
      </div>
    </Form>
  );
}
