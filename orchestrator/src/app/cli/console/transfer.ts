import { randomUUID } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { lstat, mkdir, readdir, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { type Bytes, fileApi, MAX_ATTACHMENTS, type StoredFile, scopes } from "@deskhand/protocol";
import { UserError } from "../../../base/errors.ts";
import { describeBytes } from "../../../base/sizes.ts";
import { joinPath } from "../../../services/files/paths.ts";
import { fileError } from "../../client/input.ts";
import type { Server } from "../../client/server.ts";
import type { Context } from "./context.ts";

export interface LocalFile {
  local: string;
  remote: string;
  /** Null for a folder. */
  size: number | null;
}

/** A file, or a folder and all below it. Every size is checked before anything is sent. */
export async function survey({ server, output }: Context, top: string, as: string): Promise<LocalFile[]> {
  const { maxFileBytes } = await server().call(fileApi.limits, { scope: scopes.installation });
  const found: LocalFile[] = [];
  async function visit(local: string, remote: string, isLink: boolean): Promise<void> {
    const stats = await stat(local).catch((error) => {
      if (!isLink) throw fileError("read", local, error);
    });
    if (stats?.isFile()) {
      const limit = `it is larger than the limit of ${describeBytes(maxFileBytes)} (DESKHAND_MAX_FILE_MB)`;
      if (stats.size > maxFileBytes) throw fileError("read", local, limit);
      found.push({ local, remote, size: stats.size });
    } else if (stats?.isDirectory() && !isLink) {
      found.push({ local, remote, size: null });
      for (const entry of await readdir(local, { withFileTypes: true })) {
        await visit(join(local, entry.name), joinPath(remote, entry.name), entry.isSymbolicLink());
      }
    } else if (local === top) throw fileError("read", local, "it is not an ordinary file or a folder");
    else output.warn(`${local} is left out: it is not an ordinary file or a folder.`);
  }
  await visit(top, as, false);
  return found;
}

/** A file that grows meanwhile is sent as long as it was. */
export async function bytesOf(local: string): Promise<Bytes> {
  const { size } = await stat(local).catch((error) => Promise.reject(fileError("read", local, error)));
  if (size === 0) return new Blob([]);
  const file = createReadStream(local, { end: size - 1, highWaterMark: 256 * 1024 });
  // Node's own adapter counts its read-ahead in chunks, and would take in the whole file.
  return { size, stream: Readable.toWeb(file, { strategy: { highWaterMark: 4 } }) as ReadableStream<Uint8Array> };
}

/** Uploads the files named by `--attach`, and returns their ids. */
export async function stageAttachments(context: Context, paths: string[] = []): Promise<string[]> {
  const found: LocalFile[] = [];
  for (const path of paths) found.push(...(await survey(context, path, basename(resolve(path)))));
  const files = found.filter(({ size }) => size !== null);
  if (files.length > MAX_ATTACHMENTS) {
    throw new UserError("too_many", `A message takes at most ${MAX_ATTACHMENTS} files. Attach them as one archive.`);
  }
  const ids: string[] = [];
  for (const { local, remote } of files) {
    const upload = { query: { path: remote }, bytes: await bytesOf(local) };
    ids.push((await context.server().call(fileApi.stage, upload)).id);
  }
  return ids;
}

const unwritten = (local: string) => (error: unknown) => Promise.reject(fileError("write", local, error));

export async function download(server: Server, { id, kind, version }: StoredFile, local: string): Promise<void> {
  await mkdir(kind === "folder" ? local : dirname(local), { recursive: true }).catch(unwritten(local));
  if (kind === "folder") return;
  const { body } = await server.fetch(fileApi.content, { file: id, query: { version, download: true } });
  await saveTo(local, body);
}

/** What was there is replaced only by a whole file. */
export async function saveTo(local: string, body: Response["body"]): Promise<void> {
  const failed = unwritten(local);
  const there = await lstat(local).catch(() => undefined);
  // A link or a device, such as /dev/stdout, which must be written to and not replaced.
  if (there && !there.isFile()) return pipeline(body ?? [], createWriteStream(local)).catch(failed);
  const draft = join(dirname(local), `.${randomUUID()}.part`);
  await pipeline(body ?? [], createWriteStream(draft, { mode: there?.mode }))
    .then(() => rename(draft, local))
    .catch(failed)
    .finally(() => rm(draft, { force: true }));
}
