import type { ComponentProps, ReactNode } from "react";
import { Button } from "./button.tsx";
import { DialogFooter } from "./dialog.tsx";
import { ErrorText } from "./states.tsx";

/** The text of the control that has this `name`, or "" if there is none. */
export type ReadField = (name: string) => string;

type FormProps = Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit: (field: ReadField) => void };

export function Form({ onSubmit, ...rest }: FormProps): ReactNode {
  return (
    <form
      {...rest}
      onSubmit={(event) => {
        event.preventDefault();
        // Its dialog may be opened from inside another form, to which React would pass the event on.
        event.stopPropagation();
        const data = new FormData(event.currentTarget);
        onSubmit((name) => String(data.get(name) ?? ""));
      }}
    />
  );
}

interface FooterProps {
  busy?: boolean;
  disabled?: boolean;
  /** Said while it is busy. */
  doing?: string;
  onCancel?: () => void;
}

/** The footer of a form that has one action. */
export function SubmitFooter({ doing, onCancel, ...submit }: FooterProps & { children: ReactNode }): ReactNode {
  return (
    <DialogFooter>
      {doing && (
        <span role="status" className="mr-auto text-xs text-muted">
          {submit.busy && doing}
        </span>
      )}
      {onCancel && <Button onClick={onCancel}>Cancel</Button>}
      <Button type="submit" variant="primary" {...submit} />
    </DialogFooter>
  );
}

type Props = FormProps & Omit<FooterProps, "busy"> & { label: string; call: { isPending: boolean; error: unknown } };

/** A column of fields, the error of the call that they are for, and a footer whose button has the `label`. */
export function DialogForm({ label, call, disabled, doing, onCancel, children, ...form }: Props): ReactNode {
  return (
    <Form {...form}>
      <div className="flex flex-col gap-4">
        {children}
        <ErrorText error={call.error} />
      </div>
      <SubmitFooter busy={call.isPending} disabled={disabled} doing={doing} onCancel={onCancel}>
        {label}
      </SubmitFooter>
    </Form>
  );
}
