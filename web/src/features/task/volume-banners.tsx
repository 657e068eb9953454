import { listUnsaved, type Task, taskApi } from "@deskhand/protocol";
import { HardDrive, History } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../../data/index.ts";
import { Allowed, Banner, CallButton, ConfirmDialog, DialogButton } from "../../ui/index.ts";

export function KeptVolumeBanner({ task }: { task: Task }): ReactNode {
  const { state, unsaved } = task.sandbox;
  if (!unsaved || (state === "sleeping" && task.stage !== "done")) return null;
  const paths = unsaved.items.map(({ path }) => path);
  const others = paths.length - 1 + unsaved.more;
  const discard = (close: () => void) => (
    <ConfirmDialog
      onClose={close}
      title="Discard the unsaved work?"
      description={`The volume holds the only copy of ${listUnsaved(unsaved)}. The last checkpoint stays.`}
      confirmLabel="Discard for good"
      onConfirm={() => api.call(taskApi.discard, { task: task.id, body: { paths } })}
    />
  );
  const actions = (
    <>
      {task.stage === "done" && (
        <CallButton size="sm" route={taskApi.resume} input={{ task: task.id }}>
          Wake
        </CallButton>
      )}
      <Allowed to="work">
        <DialogButton size="sm" dialog={discard}>
          Discard…
        </DialogButton>
      </Allowed>
    </>
  );
  return (
    <Banner tone="warning" icon={HardDrive} actions={actions}>
      <p className="line-clamp-4 wrap-anywhere">
        <strong className="font-medium">The volume is kept.</strong> No checkpoint holds{" "}
        {paths[0] === "~" ? "the latest work" : <code>{paths[0]}</code>}
        {others > 0 && ` and ${others} more`}.
      </p>
    </Banner>
  );
}

export function RestoreButton({ task, size }: { task: Task; size?: "sm" }): ReactNode {
  return (
    <CallButton size={size} variant="primary" icon={History} route={taskApi.restore} input={{ task: task.id }}>
      Restore checkpoint
    </CallButton>
  );
}
