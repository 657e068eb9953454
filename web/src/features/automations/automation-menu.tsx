import { type Automation, automationApi, type SavedAutomation } from "@deskhand/protocol";
import { Ellipsis, KeyRound, Pause, Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, useAllowed, useCall } from "../../data/index.ts";
import { ConfirmDialog, IconButton, Menu, MenuItem, toast } from "../../ui/index.ts";
import { AutomationDialog } from "./automation-dialog.tsx";

interface Props {
  automation: Automation;
  onSaved(saved: SavedAutomation): void;
}

export function AutomationMenu({ automation, onSaved }: Props): ReactNode {
  const { id, projectId, name, paused, hook, waiting } = automation;
  const place = { project: projectId, automation: id };
  const [dialog, setDialog] = useState<"edit" | "rotate" | "remove" | null>(null);
  const mayEdit = useAllowed("maintain");
  const close = () => setDialog(null);
  const pause = useCall(automationApi.pause, { onError: toast.error });
  return (
    <>
      <Menu trigger={<IconButton icon={Ellipsis} label={`More for ${name}`} />}>
        <MenuItem icon={Pencil} disabled={!mayEdit} onSelect={() => setDialog("edit")}>
          Edit…
        </MenuItem>
        <MenuItem icon={Pause} disabled={paused !== null} onSelect={() => pause.mutate(place)}>
          Pause
        </MenuItem>
        {hook && (
          <MenuItem icon={KeyRound} disabled={!mayEdit} onSelect={() => setDialog("rotate")}>
            Rotate the secret…
          </MenuItem>
        )}
        <MenuItem icon={Trash2} danger disabled={!mayEdit} onSelect={() => setDialog("remove")}>
          Delete…
        </MenuItem>
      </Menu>
      {dialog === "edit" && (
        <AutomationDialog projectId={projectId} automation={automation} onSaved={onSaved} onClose={close} />
      )}
      <ConfirmDialog
        open={dialog === "rotate"}
        onClose={close}
        title={`Rotate the secret of ${name}?`}
        description="The old secret stops working at once. Each sender will need the new one."
        confirmLabel="Rotate"
        onConfirm={() => api.call(automationApi.rotate, place).then(onSaved)}
      />
      <ConfirmDialog
        open={dialog === "remove"}
        onClose={close}
        title={`Delete ${name}?`}
        description={`Its list of runs goes with it${waiting > 0 ? `, including ${waiting} that will never start` : ""}. Its tasks stay.`}
        confirmLabel="Delete automation"
        onConfirm={() => api.call(automationApi.remove, place)}
      />
    </>
  );
}
