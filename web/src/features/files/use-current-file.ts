import { fileApi, MAX_LOOKUP, type StoredFile, type ThreadFile } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { use } from "react";
import { api, keys } from "../../data/index.ts";
import { ReadOnly } from "../../data/read-only.ts";

let batch: { ids: string[]; found: Promise<StoredFile[]> } | null = null;

/** A thread's cards all ask at once, so they share a request. */
async function lookUp(id: string): Promise<StoredFile | null> {
  if (batch === null || batch.ids.length === MAX_LOOKUP) {
    const ids: string[] = [];
    const found = new Promise((resolve) => setTimeout(resolve)).then(() => {
      if (batch?.ids === ids) batch = null;
      return api.call(fileApi.lookUp, { body: { ids } });
    });
    batch = { ids, found };
  }
  batch.ids.push(id);
  return (await batch.found).find((file) => file.id === id) ?? null;
}

/** The version that the thread names, under the name that the file has now. */
export function useCurrentFile(file: ThreadFile): ThreadFile & { gone: boolean } {
  const { data: now } = useQuery({
    queryKey: [...keys.files, "current", file.id],
    queryFn: () => lookUp(file.id),
    enabled: !use(ReadOnly),
  });
  const { name, path, mediaType } = now ?? file;
  return { ...file, name, path, mediaType, gone: now === null };
}
