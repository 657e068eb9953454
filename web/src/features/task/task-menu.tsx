import { type Task, taskApi } from "@deskhand/protocol";
import { useMutation } from "@tanstack/react-query";
import { CircleX, Ellipsis, GitFork, Moon, Pencil, Play, Power, Redo2, Share2, Sun, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, useAllowed } from "../../data/index.ts";
import { Allowed, Button, IconButton, Menu, MenuItem, MenuSeparator, toast } from "../../ui/index.ts";
import { paths, useNavigate } from "../../ui/navigation/index.ts";
import { ShareDialog } from "../access/share-dialog.tsx";
import { DeleteTaskDialog } from "../board/delete-task-dialog.tsx";
import { EditTaskDialog } from "../board/edit-task-dialog.tsx";
import { ComparisonLink } from "../compare/comparison-link.tsx";
import { canFork, ForkDialog } from "../compare/fork-dialog.tsx";
import { RewindDialog } from "../rewind/rewind-dialog.tsx";
import { canUndoRewind } from "../rewind/rewind-line.tsx";
import { comparisonPath } from "../wall-layout/address.ts";
import { actionsFor, type TaskAction } from "./actions.ts";
import { RenameDialog } from "./rename-dialog.tsx";

const actions = {
  start: { label: "Start", icon: Play, route: taskApi.start },
  wake: { label: "Wake", icon: Sun, route: taskApi.resume },
  resume: { label: "Resume", icon: Play, route: taskApi.resume },
  sleep: { label: "Sleep", icon: Moon, route: taskApi.sleep },
  stop: { label: "Stop", icon: Power, route: taskApi.stop },
  cancel: { label: "Cancel task", icon: CircleX, route: taskApi.cancel },
};

/** The likeliest action as a button, and the others in a menu. */
export function TaskMenu({ task }: { task: Task }): ReactNode {
  const navigate = useNavigate();
  const [dialog, setDialog] = useState<"rename" | "fork" | "undo" | "share" | "delete" | null>(null);
  const act = useMutation({
    mutationFn: (action: TaskAction) => api.call(actions[action].route, { task: task.id }),
    onError: toast.error,
  });
  const EditDialog = task.stage === "backlog" ? EditTaskDialog : RenameDialog;
  const [first, ...others] = actionsFor(task);

  if (!useAllowed("work")) return task.comparison && <ComparisonLink task={task} />;
  return (
    <>
      {task.comparison && <ComparisonLink task={task} />}
      {first && (
        <Button size="sm" icon={actions[first].icon} busy={act.isPending} onClick={() => act.mutate(first)}>
          {actions[first].label}
        </Button>
      )}
      <Menu trigger={<IconButton icon={Ellipsis} label="More actions" />}>
        <MenuItem icon={Pencil} onSelect={() => setDialog("rename")}>
          {task.stage === "backlog" ? "Edit…" : "Rename…"}
        </MenuItem>
        {canFork(task) && (
          <MenuItem icon={GitFork} onSelect={() => setDialog("fork")}>
            Fork…
          </MenuItem>
        )}
        {canUndoRewind(task) && (
          <MenuItem icon={Redo2} onSelect={() => setDialog("undo")}>
            Undo the rewind…
          </MenuItem>
        )}
        <Allowed to="maintain">
          <MenuItem icon={Share2} onSelect={() => setDialog("share")}>
            Share…
          </MenuItem>
        </Allowed>
        {others.map((action) => (
          <MenuItem key={action} icon={actions[action].icon} onSelect={() => act.mutate(action)}>
            {actions[action].label}
          </MenuItem>
        ))}
        <MenuSeparator />
        <MenuItem danger icon={Trash2} onSelect={() => setDialog("delete")}>
          Delete…
        </MenuItem>
      </Menu>
      {dialog === "rename" && <EditDialog task={task} onClose={() => setDialog(null)} />}
      {dialog === "undo" && <RewindDialog taskId={task.id} onClose={() => setDialog(null)} />}
      {dialog === "share" && <ShareDialog taskId={task.id} onClose={() => setDialog(null)} />}
      {dialog === "fork" && (
        <ForkDialog
          task={task}
          onClose={() => setDialog(null)}
          onForked={(fork) => navigate(comparisonPath([task, fork]))}
        />
      )}
      {dialog === "delete" && (
        <DeleteTaskDialog
          task={task}
          onClose={() => setDialog(null)}
          onDeleted={() => navigate(paths.project(task.projectId), "replace")}
        />
      )}
    </>
  );
}
