import { Dialog } from "radix-ui";
import { lazy, type ReactNode, Suspense } from "react";
import { ErrorBoundary } from "react-error-boundary";
import { ConnectModelDialog } from "../../../features/installation/connect-model-dialog.tsx";
import { NewProjectDialog } from "../../../features/projects/new-project-dialog.tsx";
import { type DialogState, Modal, toast } from "../../../ui/index.ts";
import type { Overlay } from "../../../ui/overlay.ts";
import { Palette } from "./palette.tsx";
import { ShortcutsDialog } from "./shortcuts-dialog.tsx";
import { Sidebar } from "./sidebar.tsx";

const NewTaskDialog = lazy(async () => ({
  default: (await import("../../../features/board/new-task-dialog.tsx")).NewTaskDialog,
}));
const ImportYamlDialog = lazy(async () => ({
  default: (await import("../../../features/settings/import-yaml-dialog.tsx")).ImportYamlDialog,
}));

interface Props {
  projectId: string | undefined;
  shown: Overlay | null;
  onClose: (overlay: Overlay) => void;
}

export function Overlays({ projectId, shown, onClose }: Props): ReactNode {
  const stateOf = (overlay: Overlay): DialogState => ({
    open: shown === overlay,
    onClose: () => onClose(overlay),
  });
  return (
    <>
      <Palette {...stateOf("palette")} projectId={projectId} />
      <ShortcutsDialog {...stateOf("shortcuts")} />
      <NewProjectDialog {...stateOf("new-project")} />
      <ConnectModelDialog {...stateOf("connect-model")} />
      <Modal {...stateOf("sidebar")} className="inset-y-0 left-0 flex border-r">
        <Dialog.Title className="sr-only">Sidebar</Dialog.Title>
        <Sidebar onNavigate={() => onClose("sidebar")} />
      </Modal>
      <ErrorBoundary fallback={null} onError={toast.error} resetKeys={[shown]}>
        <Suspense>
          {shown === "new-task" && projectId && <NewTaskDialog {...stateOf("new-task")} projectId={projectId} />}
          {shown === "import" && <ImportYamlDialog {...stateOf("import")} />}
        </Suspense>
      </ErrorBoundary>
    </>
  );
}
