import { pathOf, recordingApi, type Stretch } from "@deskhand/protocol";
import { Download, Ellipsis, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../../data/index.ts";
import { Allowed, ConfirmDialog, IconButton, Menu, MenuItem, MenuSeparator } from "../../ui/index.ts";
import { download } from "../files/download-item.tsx";
import { usePlayhead } from "./playhead.tsx";
import { useRecording } from "./queries.ts";

/** Downloads or deletes a task's recording. */
export function RecordingMenu({ taskId, stretches }: { taskId: string; stretches: Stretch[] }): ReactNode {
  const { moment, go } = usePlayhead();
  const [deleting, setDeleting] = useState(false);
  const at = moment?.at ?? Number.POSITIVE_INFINITY;
  // A message comes just before its turn.
  const turn = (stretches.find(({ to }) => at <= to) ?? stretches.at(-1))?.turn;
  const keptSince = Date.parse(useRecording(taskId)?.startedAt ?? "");
  const isKept = (wanted?: number) => stretches.some((one) => one.turn === (wanted ?? one.turn) && one.to > keptSince);
  const item = (label: string, query: { turn?: number }) => (
    <MenuItem
      icon={Download}
      disabled={!isKept(query.turn)}
      onSelect={() => download(pathOf(recordingApi.video, { task: taskId, query }))}
    >
      {label}
    </MenuItem>
  );
  return (
    <>
      <Menu trigger={<IconButton icon={Ellipsis} label="Download or delete the recording" />}>
        {item(`Download turn ${turn} as MP4`, { turn })}
        {item("Download all turns as MP4", {})}
        <Allowed to="work">
          <MenuSeparator />
          <MenuItem danger icon={Trash2} onSelect={() => setDeleting(true)}>
            Delete the recording…
          </MenuItem>
        </Allowed>
      </Menu>
      <ConfirmDialog
        open={deleting}
        onClose={() => setDeleting(false)}
        title="Delete the recording?"
        description="All that has been recorded of this task's desktop is deleted for good. Its thread and files stay, and later work is still recorded."
        confirmLabel="Delete recording"
        onConfirm={() => api.call(recordingApi.remove, { task: taskId }).then(() => go(null))}
      />
    </>
  );
}
