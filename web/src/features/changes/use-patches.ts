import { changeApi, type Patch, parsePatch } from "@deskhand/protocol";
import { useCallback, useEffect, useMemo, useState } from "react";
import { api } from "../../data/index.ts";
import type { FileRef } from "../diff/rows.ts";
import { nextBatch } from "./batches.ts";

interface Loaded {
  version: string;
  patch: Patch | Error;
}

export interface Patches {
  byFile: ReadonlyMap<string, Patch | Error>;
  /** Names the files on screen, most wanted first. */
  want(files: FileRef[]): void;
  retry(): void;
}

function versionOf({ repository }: FileRef): string {
  return `${repository.from}..${repository.to}`;
}

async function load(task: string, batch: FileRef[], { repository, from, to }: FileRef["repository"]) {
  const files = batch.map(({ file }) => ({ path: file.path, oldPath: file.oldPath }));
  try {
    const reply = await api.call(changeApi.patches, { task, body: { repository, from, to, files } });
    return batch.map(({ file }) => {
      const found = reply.find(({ path }) => path === file.path);
      return found ? parsePatch(found.patch, found.truncated) : new Error("The server sent no diff for this file.");
    });
  } catch (error) {
    return batch.map(() => (error instanceof Error ? error : new Error(String(error))));
  }
}

/**
 * Loads the patches that are on screen, one batch at a time, so a fast scroll queues nothing. While the agent works,
 * an outdated patch stays until its successor arrives, and the reader keeps their place.
 */
export function usePatches(taskId: string): Patches {
  const [loaded, setLoaded] = useState<ReadonlyMap<string, Loaded>>(new Map());
  const [wanted, want] = useState<FileRef[]>([]);
  const [busy, setBusy] = useState(false);

  useEffect(() => {
    const batch = nextBatch(
      wanted.filter((ref) => !ref.file.binary && loaded.get(ref.key)?.version !== versionOf(ref)),
    );
    if (busy || !batch[0]) return;
    const version = versionOf(batch[0]);
    setBusy(true);
    void load(taskId, batch, batch[0].repository).then((patches) => {
      setLoaded((old) => {
        const next = new Map(old);
        patches.forEach((patch, index) => void next.set(batch[index]?.key ?? "", { version, patch }));
        return next;
      });
      setBusy(false);
    });
  }, [taskId, wanted, loaded, busy]);

  const byFile = useMemo(() => new Map([...loaded].map(([key, { patch }]) => [key, patch])), [loaded]);
  const retry = useCallback(
    () => setLoaded((old) => new Map([...old].filter(([, { patch }]) => !(patch instanceof Error)))),
    [],
  );
  return { byFile, want, retry };
}
