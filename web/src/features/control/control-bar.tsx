import type { Task } from "@deskhand/protocol";
import { Clipboard, MousePointer2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useNameOf } from "../../data/index.ts";
import { Allowed, Button, Dialog, DialogFooter, DialogIconButton, Switch, Textarea } from "../../ui/index.ts";
import type { Control } from "./use-control.ts";

function ClipboardDialog({ control, onClose }: { control: Control; onClose: () => void }): ReactNode {
  const [draft, setDraft] = useState<string | null>(null);
  function send(): void {
    if (draft !== null) control.setClipboard(draft);
    onClose();
  }
  return (
    <Dialog onClose={onClose} title="The desktop's clipboard">
      <p className="mb-3 text-muted">
        {isSecureContext
          ? "Copying and pasting on the desktop use this computer's clipboard. In its terminal, paste with Ctrl+Shift+V."
          : "This page came over plain HTTP, where a browser may not let it write to your clipboard. Pasting with the keyboard works. What you copy on the desktop appears here, to copy from. HTTPS or a forwarded localhost port lifts the limit."}
      </p>
      <Textarea
        aria-label="Clipboard text"
        rows={6}
        value={draft ?? control.clipboard}
        onChange={(event) => setDraft(event.target.value)}
      />
      <DialogFooter>
        <Button variant="primary" disabled={draft === null} onClick={send}>
          Send to the desktop
        </Button>
      </DialogFooter>
    </Dialog>
  );
}

/** The switch that takes control of a desktop, and what goes with having it. */
export function ControlBar({ task, control }: { task: Task; control: Control }): ReactNode {
  const holder = useNameOf()(task.control?.by) ?? "Someone";
  if (task.sandbox.state !== "running") return null;
  const other = !control.asked && task.control;
  return (
    <div className="flex flex-wrap items-center justify-end gap-x-3 text-xs whitespace-nowrap text-fg">
      {other && (
        <span role="status" className="flex items-center gap-1.5 text-warning">
          <MousePointer2 aria-hidden className="size-3.5" />
          <span className="max-w-40 truncate">{holder}</span> has control{other.paused && ", and the agent is paused"}
        </span>
      )}
      {control.key && (
        <>
          <DialogIconButton
            icon={Clipboard}
            label="Clipboard"
            dialog={(close) => <ClipboardDialog control={control} onClose={close} />}
          />
          <Switch label="Pause the agent" checked={task.control?.paused ?? false} onCheckedChange={control.setPaused} />
        </>
      )}
      <Allowed to="work">
        <Switch
          label={other ? "Take over" : "Take control"}
          checked={control.asked}
          onCheckedChange={(on) => (on ? control.take() : control.release())}
        />
      </Allowed>
    </div>
  );
}
