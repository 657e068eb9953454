import { describeLostPushes, describeLostVolumes, describeWaiters, type Task, taskApi } from "@deskhand/protocol";
import { CircleX, Ellipsis, RotateCcw, SlidersHorizontal, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, useAllowed, useCall, useTasks } from "../../data/index.ts";
import { ConfirmDialog, IconButton, Menu, MenuItem, toast } from "../../ui/index.ts";
import { isOpen } from "./columns.ts";
import { EditTaskDialog } from "./edit-task-dialog.tsx";

function DeleteDialog({ task, onClose }: { task: Task; onClose: () => void }): ReactNode {
  const others = useTasks(task.projectId).data ?? [];
  return (
    <ConfirmDialog
      onClose={onClose}
      title={`Delete #${task.number} ${task.title}?`}
      description={`Its thread, sandbox and uncommitted work are deleted for good. ${describeLostPushes(task.pushes) || "Pushed branches stay."} ${describeLostVolumes([task])} ${describeWaiters(task, others)}`}
      confirmLabel="Delete task"
      onConfirm={() => api.call(taskApi.remove, { task: task.id })}
    />
  );
}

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
      {dialog === "delete" && <DeleteDialog task={task} onClose={close} />}
    </>
  );
}
