import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir, rename, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import * as z from "zod";
import { syncFolder } from "../../../base/durable.ts";
import { UserError } from "../../../base/errors.ts";
import type { Context } from "../context/context.ts";

export const Pointer = z.object({
  oid: z.string().regex(/^[\da-f]{64}$/),
  size: z
    .int()
    .min(0)
    .max(5 * 1024 ** 3),
});
export type Pointer = z.infer<typeof Pointer>;

/** The layout that Git LFS itself keeps in a repository. */
export function objectPath(gitFolder: string, { oid }: Pointer): string {
  return join(gitFolder, "lfs", "objects", oid.slice(0, 2), oid.slice(2, 4), oid);
}

export async function hasObject(gitFolder: string, pointer: Pointer): Promise<boolean> {
  const found = await stat(objectPath(gitFolder, pointer)).catch(() => null);
  return found?.size === pointer.size;
}

/** Keeps the content only if it is what the pointer says. */
export function storeObject(
  context: Context,
  gitFolder: string,
  pointer: Pointer,
  content: AsyncIterable<Buffer>,
): Promise<void> {
  const mismatch = () => new UserError("lfs_mismatch", `The content of ${pointer.oid} is not what its pointer says.`);
  async function* checked() {
    const hash = createHash("sha256");
    let size = 0;
    for await (const chunk of content) {
      size += chunk.length;
      if (size > pointer.size) throw mismatch();
      hash.update(chunk);
      yield chunk;
    }
    if (size !== pointer.size || hash.digest("hex") !== pointer.oid) throw mismatch();
  }
  return context.inScratch(async (folder) => {
    const path = objectPath(gitFolder, pointer);
    await pipeline(checked(), createWriteStream(join(folder, "object"), { flush: true }));
    await mkdir(dirname(path), { recursive: true });
    await rename(join(folder, "object"), path);
    await syncFolder(dirname(path));
  });
}
