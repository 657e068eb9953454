import { lstat, mkdir, readdir, rename, rm } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { bytesOf, raw } from "../../shared/byte-strings.ts";
import type { Checkout } from "./checkout.ts";

/** One checkout's part of a checkpoint: its path from the home folder, and the folder that stands in for home. */
export interface Part {
  path: string;
  into: string;
}

export interface Mending {
  home: string;
  clone(checkout: Checkout): Promise<void>;
  restore(part: Part): Promise<unknown>;
}

const statOf = (path: string | Buffer) => lstat(path).catch(() => null);

/**
 * Rebuilds a damaged checkout from the last checkpoint, and overwrites nothing that is left of it. Git's folder comes
 * last, so one that is cut off is still damaged, and is mended again. Returns where another `.git` was moved to, if any.
 */
export async function mend(checkout: Checkout, { home, clone, restore }: Mending): Promise<string | null> {
  const { folder, url } = checkout;
  const path = relative(home, folder);
  const into = join(home, ".deskhand", "mending", encodeURIComponent(path));
  const rebuilt = join(into, path);
  await rm(into, { recursive: true, force: true });
  await clone(checkout.at(rebuilt, url));
  await restore({ path, into });

  const inTheWay = (await statOf(folder))?.isDirectory() === false ? folder : join(folder, ".git");
  const aside = (await statOf(inTheWay)) && `${folder}.old-${Date.now()}`;
  if (aside) await rename(inTheWay, aside);
  await rename(join(rebuilt, ".git"), join(into, ".git"));
  await mkdir(dirname(folder), { recursive: true });
  await moveMissing(bytesOf(rebuilt), bytesOf(folder));
  await rename(join(into, ".git"), join(folder, ".git"));
  await rm(into, { recursive: true, force: true });
  return aside;
}

/** A name need not be UTF-8, so these paths have one byte to a character. */
async function moveMissing(from: string, to: string): Promise<void> {
  const there = await statOf(raw(to));
  if (!there) return rename(raw(from), raw(to));
  if (!there.isDirectory() || !(await lstat(raw(from))).isDirectory()) return;
  for (const name of await readdir(raw(from), "latin1")) await moveMissing(`${from}/${name}`, `${to}/${name}`);
}
