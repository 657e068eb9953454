import { type Task, taskApi } from "@deskhand/protocol";
import { CircleX, Ellipsis, RotateCcw, SlidersHorizontal, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAllowed, useCall } from "../../data/index.ts";
import { IconButton, Menu, MenuItem, toast } from "../../ui/index.ts";
import { isOpen } from "./columns.ts";
import { DeleteTaskDialog } from "./delete-task-dialog.tsx";
import { EditTaskDialog } from "./edit-task-dialog.tsx";

export function CardMenu({ task }: { task: Task }): ReactNode {
  const [dialog, setDialog] = useState<"edit" | "delete" | null>(null);
  const cancel = useCall(taskApi.cancel, { onError: toast.error });
  const resume = useCall(taskApi.resume, { onError: toast.error });
  const close = () => setDialog(null);
  if (!useAllowed("work")) return null;
  return (
    <>
      <Menu
        trigger={
          <IconButton
            icon={Ellipsis}
            label={`Actions for #${task.number}`}
            className="relative -my-1 -mr-1.5 opacity-0 group-focus-within:opacity-100 group-hover:opacity-100 aria-expanded:opacity-100 pointer-coarse:opacity-100"
          />
        }
      >
        <MenuItem icon={SlidersHorizontal} onSelect={() => setDialog("edit")}>
          Edit…
        </MenuItem>
        {isOpen(task) && (
          <MenuItem icon={CircleX} onSelect={() => cancel.mutate({ task: task.id })}>
            Cancel task
          </MenuItem>
        )}
        {task.stage === "cancelled" && (
          <MenuItem icon={RotateCcw} onSelect={() => resume.mutate({ task: task.id })}>
            Resume
          </MenuItem>
        )}
        <MenuItem icon={Trash2} danger onSelect={() => setDialog("delete")}>
          Delete…
        </MenuItem>
      </Menu>
      {dialog === "edit" && <EditTaskDialog task={task} onClose={close} />}
      {dialog === "delete" && <DeleteTaskDialog task={task} onClose={close} />}
    </>
  );
}
