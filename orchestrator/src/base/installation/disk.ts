import { statfs } from "node:fs/promises";

export async function freeMb(folder: string): Promise<number> {
  const { bavail, bsize } = await statfs(folder);
  return (bavail * bsize) / 2 ** 20;
}

/** Postgres needs this much for its next log segment. */
const FULL_BELOW_MB = 16;

export async function isFull(folder: string): Promise<boolean> {
  return (await freeMb(folder).catch(() => Number.POSITIVE_INFINITY)) < FULL_BELOW_MB;
}
