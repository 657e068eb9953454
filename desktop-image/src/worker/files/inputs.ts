import { randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Transferred } from "@deskhand/protocol";
import { type Input, readBundle } from "@deskhand/protocol/link";
import { failure } from "./disk.ts";
import { displace } from "./displace.ts";
import { onDisk } from "./names.ts";
import type { FileStore } from "./store.ts";

const WRITE_AHEAD_BYTES = 2 * 1024 * 1024;

/**
 * Copies a stored file or folder into `folder`. Each file appears whole or not at all. `onKept` is told the new name of
 * each file that was in the way.
 */
export async function fetchInput(
  store: FileStore,
  folder: string,
  input: Input,
  onKept: (path: string) => void,
): Promise<Transferred> {
  const done = { path: join(folder, input.path), files: 0, bytes: 0 };
  for await (const { path, size, contents } of readBundle(await store.open("bundle", input))) {
    const target = join(folder, path);
    await mkdir(onDisk(size === null ? target : dirname(target)), { recursive: true }).catch(failure(target));
    if (size === null) continue;
    const draft = join(dirname(target), `.arriving-${randomUUID()}`);
    try {
      await pipeline(contents, createWriteStream(onDisk(draft), { highWaterMark: WRITE_AHEAD_BYTES }));
      const kept = await displace(target, draft);
      if (kept !== null) onKept(kept);
      await rename(onDisk(draft), onDisk(target));
    } catch (error) {
      await rm(onDisk(draft), { force: true });
      failure(target)(error);
    }
    done.files += 1;
    done.bytes += size;
  }
  return done;
}
