import { fileApi, MAX_ATTACHMENTS, plural, scopes, ThreadFile } from "@deskhand/protocol";
import type { ClipboardEvent } from "react";
import * as z from "zod";
import { useStored } from "../../data/index.ts";
import { toast } from "../../ui/index.ts";
import { type Picked, pickedFrom } from "../files/uploads/picked.ts";
import { useProgress, useUploadQueue } from "../files/uploads/provider.tsx";
import { sendFile } from "../files/uploads/send.ts";
import type { UploadQueue } from "../files/uploads/upload-queue.ts";
import { type DropTarget, useDrop } from "../files/uploads/use-drop.ts";

export const Attached = ThreadFile.pick({ id: true, kind: true, name: true, size: true });
export type Attached = z.infer<typeof Attached>;

const Stored = z.array(Attached);
const NONE: Attached[] = [];

export interface Attachments {
  files: Attached[];
  queue: UploadQueue;
  /** False while a file is on its way or has failed, since the message would go without it. */
  ready: boolean;
  drop: DropTarget;
  onPaste(event: ClipboardEvent): void;
  upload(picked: Picked[]): void;
  add(files: Attached[]): void;
  remove(files: Attached[]): void;
}

/** The drafts that can have files attached. */
export const drafts = {
  home: "home",
  newTask: (projectId: string): string => `new-task:${projectId}`,
  message: (taskId: string, place = "thread"): string => `${taskId}:${place}`,
};

/** A draft's files. Each is uploaded as soon as it is added, so the list survives a reload as the text does. */
export function useAttachments(draft: string): Attachments {
  const [files, setFiles] = useStored(`attachments:${draft}`, Stored, NONE);
  const queue = useUploadQueue(`attachments:${draft}`);
  const { sending, waiting, failed } = useProgress(queue);
  const without = (all: Attached[], some: Attached[]) => all.filter(({ id }) => !some.some((file) => file.id === id));
  const add = (added: Attached[]) => setFiles((all) => [...without(all, added), ...Stored.parse(added)]);

  function upload(picked: Picked[]): void {
    const chosen = picked.flatMap(({ path, file }) => (file ? [{ path, file }] : []));
    if (files.length + sending.length + waiting + chosen.length > MAX_ATTACHMENTS) {
      toast.error(`A message takes at most ${plural(MAX_ATTACHMENTS, "file")}. Attach a zip of them instead.`);
      return;
    }
    queue.add(
      chosen.map(({ path, file }) => ({
        name: path,
        size: file.size,
        async send(signal, onProgress) {
          const scope = scopes.installation;
          add([{ ...(await sendFile({ route: fileApi.stage, scope, path, file, signal, onProgress })), name: path }]);
        },
      })),
    );
  }

  return {
    files,
    queue,
    ready: sending.length + failed.length === 0,
    drop: useDrop({ onFiles: upload }),
    upload,
    add,
    remove: (removed) => setFiles((all) => without(all, removed)),
    onPaste(event) {
      const { files: pasted, types } = event.clipboardData;
      // Cells copied from a spreadsheet come with a picture of themselves, and are meant as text.
      if (pasted.length === 0 || (types.includes("text/html") && types.includes("text/plain"))) return;
      event.preventDefault();
      upload(pickedFrom(pasted));
    },
  };
}
