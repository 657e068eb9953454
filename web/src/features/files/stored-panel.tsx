import { fileApi, pathOf, plural } from "@deskhand/protocol";
import { Download, FileUp, FolderPlus, FolderUp, Upload } from "lucide-react";
import { type ReactNode, useState } from "react";
import { formatBytes } from "../../data/format/format.ts";
import { api, keys, useAllowed, useReply, useTasks } from "../../data/index.ts";
import { Button, DialogIconButton, Empty, IconButton, Menu, MenuItem, Segmented, toast } from "../../ui/index.ts";
import { useSearchParam } from "../../ui/navigation/index.ts";
import { download } from "./download-item.tsx";
import { FileList } from "./file-list.tsx";
import { joinPath, nameOf, refuseBlank } from "./file-paths.ts";
import { Crumbs, Panel, PanelFooter } from "./panel.tsx";
import { type Opened, StoredDialog } from "./stored-dialogs.tsx";
import { StoredRow } from "./stored-row.tsx";
import { type Store, storeCrumbs, useStoredListing } from "./stores.ts";
import { TextDialog } from "./text-dialog.tsx";
import { storeJob } from "./upload-jobs.ts";
import { choose, type Picked } from "./uploads/picked.ts";
import { useUploadQueue } from "./uploads/provider.tsx";
import { UploadList } from "./uploads/upload-list.tsx";
import type { DropHandlers } from "./uploads/use-drop.ts";
import type { Copies } from "./use-copies.ts";
import { useMove } from "./use-move.tsx";

function Usage({ scope }: { scope: string }): ReactNode {
  const { data } = useReply([...keys.files, "limits", scope], fileApi.limits, { scope });
  if (!data) return null;
  const quota = data.quotaBytes === null ? "" : ` of ${formatBytes(data.quotaBytes)}`;
  return (
    <span className="truncate">
      {formatBytes(data.usedBytes)}
      {quota} used · up to {formatBytes(data.maxFileBytes)} a file
    </span>
  );
}

interface Props {
  task: string;
  store: Store;
  stores: Store[];
  copies: Copies;
}

export function StoredPanel({ task, store, stores, copies }: Props): ReactNode {
  const { scope } = store;
  const [asked, setFolder] = useSearchParam("stored");
  const [, setScope] = useSearchParam("scope");
  const folder = asked ?? "";
  const openFolder = (path: string) => setFolder(path, "push");
  const [opened, setOpened] = useState<Opened | null>(null);
  const listing = useStoredListing(scope, folder);
  const queue = useUploadQueue(`stored:${task}`);
  const mayWork = useAllowed("work");
  const move = useMove(scope, { failed: toast.error });

  const uploadTo = (target: string) => (picked: Picked[]) =>
    queue.add(picked.map((each) => storeJob(scope, target, each)));
  const dropHandlers = (target: string): DropHandlers => ({
    onFiles: uploadTo(target),
    onStored(from) {
      const to = joinPath(target, nameOf(from));
      if (from !== target && from !== to) move.start({ from, to });
    },
  });
  const dropInto = (target: string) => (mayWork ? dropHandlers(target) : {});
  function showStore(value: Store["value"]): void {
    setScope(value === "task" ? null : value, "push");
    setFolder("");
  }
  async function makeFolder(name: string): Promise<void> {
    refuseBlank(name);
    await api.call(fileApi.makeFolder, { scope, body: { path: joinPath(folder, name) } });
  }

  const askName = (close: () => void) => (
    <TextDialog
      title="New folder"
      label="Name"
      hint="Slashes make folders inside each other, as in 2025/March."
      submitLabel="Create"
      onSubmit={makeFolder}
      onClose={close}
    />
  );
  const actions = (
    <>
      <DialogIconButton icon={FolderPlus} label="New folder" dialog={askName} />
      <Menu
        trigger={
          <Button size="sm" icon={Upload}>
            Upload
          </Button>
        }
      >
        <MenuItem icon={FileUp} onSelect={() => choose("files", uploadTo(folder))}>
          Files…
        </MenuItem>
        <MenuItem icon={FolderUp} onSelect={() => choose("folder", uploadTo(folder))}>
          A folder…
        </MenuItem>
      </Menu>
    </>
  );
  return (
    <Panel title="Stored files" actions={mayWork && actions} drop={mayWork ? { onFiles: uploadTo(folder) } : {}}>
      <Crumbs
        label="Folder in the stored files"
        crumbs={storeCrumbs(folder, useTasks().data)}
        onOpen={openFolder}
        dropInto={dropInto}
      >
        <IconButton
          icon={Download}
          label="Download this folder as a zip"
          disabled={!listing.total}
          onClick={() => download(pathOf(fileApi.zip, { scope, query: { path: folder } }))}
        />
      </Crumbs>
      <div className="shrink-0 px-2 pt-2 pb-1">
        <Segmented label="Whose files" value={store.value} options={stores} onChange={showStore} />
      </div>
      <FileList
        key={`${scope}/${folder}`}
        label="Stored files and folders"
        listing={listing}
        empty={
          <Empty icon={Upload} title={folder ? "This folder is empty" : "Nothing is stored yet"}>
            {mayWork && "Drop files or a folder here. They stay, whether or not a sandbox is awake."}
          </Empty>
        }
      >
        {(file) => (
          <StoredRow
            file={file}
            scope={scope}
            drop={dropInto(file.path)}
            onEnter={() => openFolder(file.path)}
            onTransfer={() => copies.transfer(file.name, async () => file.id)}
            onDialog={(dialog) => setOpened({ dialog, file })}
          />
        )}
      </FileList>
      <UploadList queue={queue} className="border-t p-2" />
      <PanelFooter>
        <span>{listing.total !== undefined && plural(listing.total, "item")}</span>
        <Usage scope={scope} />
      </PanelFooter>
      {opened && <StoredDialog {...opened} store={store} stores={stores} onClose={() => setOpened(null)} />}
      {move.question}
    </Panel>
  );
}
