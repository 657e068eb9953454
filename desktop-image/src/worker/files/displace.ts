import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { lstat, rename } from "node:fs/promises";
import { join, parse } from "node:path";
import { MAX_NAME_BYTES } from "@deskhand/protocol";
import { onDisk } from "./names.ts";

const statOf = (path: string) => lstat(onDisk(path)).catch(() => null);

/**
 * What is at `target` may be the agent's only copy of an edit. Unless it is the same as `arriving`, it gets another
 * name, which is returned.
 */
export async function displace(target: string, arriving: string): Promise<string | null> {
  const [there, coming] = await Promise.all([statOf(target), statOf(arriving)]);
  if (there === null || there.isDirectory()) return null;
  if (there.isFile() && there.size === coming?.size && (await hashOf(target)) === (await hashOf(arriving))) return null;
  for (let number = 1; ; number++) {
    const kept = earlier(target, number);
    if (await statOf(kept)) continue;
    await rename(onDisk(target), onDisk(kept));
    return kept;
  }
}

function earlier(path: string, number: number): string {
  const { dir, base, name, ext } = parse(path);
  const mark = number === 1 ? " (earlier)" : ` (earlier ${number})`;
  if (onDisk(base + mark).length <= MAX_NAME_BYTES) return join(dir, name + mark + ext);
  return join(dir, [...base].slice(0, 40).join("") + mark);
}

async function hashOf(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(onDisk(path))) hash.update(chunk);
  return hash.digest("hex");
}
