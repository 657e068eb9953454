import type { StoredFile } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { useTasks } from "../../data/index.ts";
import { Button, Dialog, DialogFooter, Empty, ErrorText, Segmented } from "../../ui/index.ts";
import { FileList, FileRow } from "./file-list.tsx";
import { joinPath, parentOf } from "./file-paths.ts";
import { Crumbs } from "./panel.tsx";
import { labelOf, type Store, storeCrumbs, useStoredListing } from "./stores.ts";
import { useMove } from "./use-move.tsx";

interface Props {
  file: StoredFile;
  store: Store;
  stores: Store[];
  onClose: () => void;
}

/** Moving without a mouse, and the way from one scope to another. */
export function MoveDialog({ file, store, stores, onClose }: Props): ReactNode {
  const [to, setTo] = useState({ store, folder: parentOf(file.path) });
  const listing = useStoredListing(to.store.scope, to.folder);
  const move = useMove(store.scope, { moved: onClose });
  const folders = listing.entries?.filter(({ kind, id }) => kind === "folder" && id !== file.id);
  // Folders come first, so the first file ends them.
  const loadMore = listing.entries?.at(-1)?.kind === "folder" ? listing.loadMore : undefined;
  const body = { from: file.path, to: joinPath(to.folder, file.name), toScope: to.store.scope };
  const open = (folder: string) => setTo({ ...to, folder });
  return (
    <Dialog onClose={onClose} title={`Move “${file.name}”`}>
      <Segmented
        label="Whose files"
        value={to.store.value}
        options={stores}
        onChange={(value) => setTo({ store: stores.find((each) => each.value === value) ?? store, folder: "" })}
      />
      <div className="my-3 flex h-64 flex-col overflow-hidden rounded-lg border *:first:border-t-0">
        <Crumbs label="Destination" crumbs={storeCrumbs(to.folder, useTasks().data)} onOpen={open} />
        <FileList
          label="Folders"
          listing={{ ...listing, entries: folders, loadMore }}
          empty={<Empty title="No folders in here" />}
        >
          {(folder) => <FileRow file={{ ...folder, name: labelOf(folder) }} onOpen={() => open(folder.path)} />}
        </FileList>
      </div>
      <ErrorText error={move.error} />
      <DialogFooter>
        <Button onClick={onClose}>Cancel</Button>
        <Button
          variant="primary"
          busy={move.busy}
          disabled={body.toScope === store.scope && body.to === file.path}
          onClick={() => move.start(body)}
        >
          Move here
        </Button>
      </DialogFooter>
      {move.question}
    </Dialog>
  );
}
