import { type FileLimits, failureOf, fileApi, pathOf, StoredFile } from "@deskhand/protocol";
import { formatBytes } from "../../../data/format/format.ts";
import { api } from "../../../data/index.ts";

/** A browser hides a refusal that comes while it is still sending, so the limits of anything larger are checked first. */
const SMALL_BYTES = 256 * 1024;

function refusalOf(size: number, { maxFileBytes, quotaBytes, usedBytes }: FileLimits): string | null {
  if (size > maxFileBytes) return `It is ${formatBytes(size)}, and a file holds at most ${formatBytes(maxFileBytes)}.`;
  if (quotaBytes === null || usedBytes + size <= quotaBytes) return null;
  const left = formatBytes(Math.max(0, quotaBytes - usedBytes));
  return `It is ${formatBytes(size)}, and ${left} of the project's quota is left. Delete files, or raise the quota in the project's settings.`;
}

interface Sending {
  route: typeof fileApi.put | typeof fileApi.stage;
  scope: string;
  path: string;
  file: File;
  signal: AbortSignal;
  onProgress: (sent: number) => void;
}

/** `fetch` reports no progress of an upload. */
export async function sendFile({ route, scope, path, file, signal, onProgress }: Sending): Promise<StoredFile> {
  const refusal = file.size > SMALL_BYTES && refusalOf(file.size, await api.call(fileApi.limits, { scope, signal }));
  if (refusal) throw new Error(refusal);
  signal.throwIfAborted();
  const request = new XMLHttpRequest();
  await new Promise((resolve, reject) => {
    request.open(route.method, pathOf(route, { scope, query: { path } }));
    request.setRequestHeader("content-type", "application/octet-stream");
    request.upload.onprogress = ({ loaded }) => onProgress(loaded);
    request.onload = resolve;
    request.onabort = () => reject(signal.reason);
    request.onerror = () => reject(new Error("The connection broke, or the file could not be read."));
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
  if (request.status >= 300) throw await failureOf(new Response(request.responseText, { status: request.status }));
  return StoredFile.parse(JSON.parse(request.responseText));
}
