import type { Entry, Task } from "@deskhand/protocol";
import { Redo2 } from "lucide-react";
import type { ReactNode } from "react";
import { isUnderWay } from "../../data/index.ts";
import { Allowed, DialogButton, Spinner } from "../../ui/index.ts";
import { RewindDialog } from "./rewind-dialog.tsx";

export const canUndoRewind = (task: Task): boolean => isUnderWay(task) && task.rewind?.undoable === true;

/** Closes the thread while a rewind is under way, and offers to undo it until the next message. */
export function RewindLine({ task, entries }: { task: Task; entries: Entry[] }): ReactNode {
  if (task.rewind?.state === "working") {
    return (
      <p className="flex items-center gap-2 py-1 text-xs text-muted">
        <Spinner />
        Rewinding…
      </p>
    );
  }
  const isRecent = entries.findLast(({ kind, abandoned }) => abandoned || kind === "message")?.abandoned;
  if (!isRecent || !canUndoRewind(task)) return null;
  return (
    <Allowed to="work">
      <DialogButton
        size="sm"
        icon={Redo2}
        className="self-start"
        dialog={(close) => <RewindDialog taskId={task.id} onClose={close} />}
      >
        Undo the rewind…
      </DialogButton>
    </Allowed>
  );
}
