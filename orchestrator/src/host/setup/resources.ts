import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { UserError } from "../../base/errors.ts";
import { freeMb } from "../../base/installation/disk.ts";

/** The image is 3 GB; its stages exist two or three times over while it is made. */
export const BUILD_DISK_MB = 10 * 1024;
/** One sandbox with Zed, an agent and a browser. */
export const LEAST_MEMORY_MB = 1800;

export const gigabytes = (mb: number): string => `${(mb / 1024).toFixed(1)} GB`;

/** The free space where a folder is, or will be. */
export async function freeDiskMb(folder: string): Promise<number> {
  if (!existsSync(folder)) return freeDiskMb(dirname(folder));
  return Math.floor(await freeMb(folder));
}

export async function checkRoomToBuild(cache: string): Promise<void> {
  const free = await freeDiskMb(cache);
  if (free >= BUILD_DISK_MB) return;
  throw new UserError(
    "disk_low",
    `Building the desktop image takes ${gigabytes(BUILD_DISK_MB)}, and ${cache} has ${gigabytes(free)} free. Free some space, or set DESKHAND_CACHE to a larger disk.`,
  );
}

export function checkMemory(where: string, memoryMb: number): void {
  if (memoryMb >= LEAST_MEMORY_MB) return;
  throw new UserError("memory_low", `${where} has ${gigabytes(memoryMb)} of memory. Give it at least 2 GB.`);
}
