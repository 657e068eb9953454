import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { messageOf } from "../../data/index.ts";
import { Dialog, Field, Form, Input, SubmitFooter } from "../../ui/index.ts";

interface Props {
  title: string;
  label: string;
  hint?: string;
  initial?: string;
  submitLabel: string;
  /** The dialog closes when this resolves, and shows the error when it rejects. */
  onSubmit: (text: string) => Promise<unknown>;
  onClose: () => void;
}

/** Asks for one name or path. */
export function TextDialog({ title, label, hint, initial = "", submitLabel, onSubmit, onClose }: Props): ReactNode {
  const [text, setText] = useState(initial);
  const save = useMutation({ mutationFn: () => onSubmit(text), onSuccess: onClose });
  return (
    <Dialog onClose={onClose} size="sm" title={title}>
      <Form onSubmit={() => save.mutate()}>
        <Field label={label} hint={hint} error={save.error && messageOf(save.error)}>
          <Input required spellCheck={false} value={text} onChange={({ target }) => setText(target.value)} />
        </Field>
        <SubmitFooter busy={save.isPending} onCancel={onClose}>
          {submitLabel}
        </SubmitFooter>
      </Form>
    </Dialog>
  );
}
