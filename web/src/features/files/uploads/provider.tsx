import { createContext, type ReactNode, use, useState, useSyncExternalStore } from "react";
import { useWindowEvent } from "../../../ui/use-window-event.ts";
import { type Progress, UploadQueue } from "./upload-queue.ts";

const Queues = createContext<Map<string, UploadQueue> | null>(null);

/** Above the pages, so that an upload goes on while a person looks at another one. */
export function UploadsProvider({ children }: { children: ReactNode }): ReactNode {
  const [queues] = useState(() => new Map<string, UploadQueue>());
  useWindowEvent("beforeunload", (event) => [...queues.values()].some(({ busy }) => busy) && event.preventDefault());
  // A file dropped beside its target would otherwise replace the page.
  useWindowEvent("dragover", (event) => {
    if (event.defaultPrevented || !event.dataTransfer?.types.includes("Files")) return;
    if (event.target instanceof HTMLInputElement && event.target.type === "file") return;
    event.preventDefault();
    event.dataTransfer.dropEffect = "none";
  });
  return <Queues value={queues}>{children}</Queues>;
}

/** The queue of one place on the pages. */
export function useUploadQueue(place: string): UploadQueue {
  const queues = use(Queues);
  if (!queues) throw new Error("Uploads need an UploadsProvider above them.");
  const queue = queues.get(place) ?? new UploadQueue();
  queues.set(place, queue);
  return queue;
}

export function useProgress(queue: UploadQueue): Progress {
  return useSyncExternalStore(queue.subscribe, () => queue.progress);
}
