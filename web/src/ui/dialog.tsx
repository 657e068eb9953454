import { useMutation } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Trash2, X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ComponentProps, type ReactNode, useRef, useState } from "react";
import { Button, IconButton } from "./button.tsx";
import { ErrorText } from "./states.tsx";
import { useUnsaved } from "./unsaved.tsx";

export interface DialogState {
  /** Only for a dialog that stays mounted while it is closed. */
  open?: boolean;
  onClose: () => void;
}

const widths = { sm: "max-w-md", md: "max-w-xl", lg: "max-w-4xl" };

/** The bare modal surface. It needs a Radix `Dialog.Title` inside. */
export function Modal({
  open = true,
  onClose,
  className,
  children,
}: DialogState & { className: string; children: ReactNode }): ReactNode {
  // Radix returns the focus only to a `Dialog.Trigger`, and these dialogs also open from menus and keys.
  const opener = useRef<Element | null>(null);
  return (
    <Radix.Root open={open} onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-50 bg-black/45" />
        <Radix.Content
          aria-describedby={undefined}
          onOpenAutoFocus={() => {
            opener.current = document.activeElement;
          }}
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            if (opener.current instanceof HTMLElement && document.activeElement === document.body)
              opener.current.focus();
          }}
          className={clsx("fixed z-50 bg-raised shadow-float outline-none", className)}
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export const centredModal =
  "top-[10dvh] left-1/2 max-h-[84dvh] w-[calc(100%-1.5rem)] -translate-x-1/2 rounded-xl border";

type Props = DialogState & { title: string; description?: ReactNode; size?: keyof typeof widths; children: ReactNode };

/** Escape, Close, a click outside and the browser's Back ask first if they would lose what was entered. */
export function Dialog({ title, description, size = "md", children, open, onClose }: Props): ReactNode {
  const [asking, setAsking] = useState(false);
  const { watch, isUnsaved } = useUnsaved(() => setAsking(true));
  return (
    <Modal
      open={open}
      onClose={() => (isUnsaved() ? setAsking(true) : onClose())}
      className={clsx(centredModal, widths[size], "scroll-pb-20 overflow-y-auto p-5")}
    >
      <div className="mb-4 pr-8 wrap-anywhere">
        <Radix.Title className="text-base font-semibold">{title}</Radix.Title>
        {description && <div className="mt-1 text-muted">{description}</div>}
      </div>
      <div {...watch}>{children}</div>
      {asking && <DiscardDialog onClose={() => setAsking(false)} onDiscard={onClose} />}
      <Radix.Close asChild>
        <IconButton icon={X} label="Close" className="absolute top-4 right-4" />
      </Radix.Close>
    </Modal>
  );
}

/** It stays in sight while a long dialog scrolls. */
export function DialogFooter({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="sticky -bottom-5 -mx-5 mt-2 -mb-5 flex flex-wrap items-center justify-end gap-2 bg-raised px-5 pt-3 pb-5">
      {children}
    </div>
  );
}

/** For a dialog that has only something to show. */
export function DoneFooter({ onClose }: DialogState): ReactNode {
  return (
    <DialogFooter>
      <Button variant="primary" onClick={onClose}>
        Done
      </Button>
    </DialogFooter>
  );
}

type ConfirmProps = DialogState & {
  title: string;
  description: ReactNode;
  confirmLabel: string;
  danger?: boolean;
  /** The dialog closes when this resolves, and shows the error when it rejects. */
  onConfirm: () => Promise<unknown>;
};

export function ConfirmDialog({ onClose, confirmLabel, danger = true, onConfirm, ...dialog }: ConfirmProps): ReactNode {
  const confirm = useMutation({ mutationFn: () => onConfirm(), onSuccess: onClose });
  function close(): void {
    confirm.reset();
    onClose();
  }
  return (
    <Dialog {...dialog} size="sm" onClose={close}>
      <ErrorText error={confirm.error} />
      <DialogFooter>
        <Button onClick={close}>Go back</Button>
        <Button variant={danger ? "danger" : "primary"} busy={confirm.isPending} onClick={() => confirm.mutate()}>
          {confirmLabel}
        </Button>
      </DialogFooter>
    </Dialog>
  );
}

export function DiscardDialog({ onClose, onDiscard }: DialogState & { onDiscard: () => void }): ReactNode {
  return (
    <ConfirmDialog
      onClose={onClose}
      title="Discard what you entered?"
      description="It has not been saved."
      confirmLabel="Discard"
      onConfirm={async () => onDiscard()}
    />
  );
}

type WithDialog = { dialog: (close: () => void) => ReactNode };

export function DialogButton({ dialog, ...button }: ComponentProps<typeof Button> & WithDialog): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)} />
      {open && dialog(() => setOpen(false))}
    </>
  );
}

export function DialogIconButton({ dialog, ...button }: ComponentProps<typeof IconButton> & WithDialog): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <IconButton {...button} onClick={() => setOpen(true)} />
      {open && dialog(() => setOpen(false))}
    </>
  );
}

type RemoveProps = { label: string } & Pick<ConfirmProps, "description" | "confirmLabel" | "onConfirm">;

/** A bin that asks first, with its label as the question. */
export function RemoveButton({ label, ...confirm }: RemoveProps): ReactNode {
  const ask = (close: () => void) => <ConfirmDialog {...confirm} title={`${label}?`} onClose={close} />;
  return <DialogIconButton icon={Trash2} label={label} dialog={ask} />;
}
