import { fileApi, type StoredFile } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { api } from "../../data/index.ts";
import { ConfirmDialog } from "../../ui/index.ts";
import { StoredPreview } from "../preview/stored-preview.tsx";
import { joinPath, parentOf, refuseBlank } from "./file-paths.ts";
import { MoveDialog } from "./move-dialog.tsx";
import type { Store } from "./stores.ts";
import { TextDialog } from "./text-dialog.tsx";
import { VersionsDialog } from "./versions-dialog.tsx";

export interface Opened {
  dialog: "preview" | "rename" | "move" | "versions" | "delete";
  file: StoredFile;
}

type Props = Opened & { store: Store; stores: Store[]; onClose: () => void };

export function StoredDialog({ dialog, file, store, stores, onClose }: Props): ReactNode {
  const { scope } = store;
  async function rename(name: string): Promise<void> {
    if (name.includes("/")) throw new Error("A name cannot hold a slash. Use Move to put it in another folder.");
    refuseBlank(name);
    const to = joinPath(parentOf(file.path), name);
    if (to !== file.path) await api.call(fileApi.move, { scope, body: { from: file.path, to } });
  }
  switch (dialog) {
    case "preview":
      return <StoredPreview file={file} onClose={onClose} />;
    case "versions":
      return <VersionsDialog file={file} onClose={onClose} />;
    case "move":
      return <MoveDialog file={file} store={store} stores={stores} onClose={onClose} />;
    case "rename":
      return (
        <TextDialog
          title="Rename"
          label="Name"
          initial={file.name}
          submitLabel="Rename"
          onSubmit={rename}
          onClose={onClose}
        />
      );
    case "delete":
      return (
        <ConfirmDialog
          onClose={onClose}
          title={`Delete “${file.name}”?`}
          description={
            file.kind === "folder"
              ? "This folder is not empty. Everything in it is deleted for good, with all earlier versions."
              : "It is deleted for good, with any earlier versions."
          }
          confirmLabel={`Delete ${file.kind}`}
          onConfirm={() => api.call(fileApi.remove, { scope, query: { path: file.path, recursive: true } })}
        />
      );
  }
}
