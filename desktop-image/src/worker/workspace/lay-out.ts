import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { allOf } from "@deskhand/protocol/link";
import { FILE_FOLDERS } from "../../shared/places.ts";
import type { Checkout, Notify } from "./checkout.ts";
import { hideInherited } from "./inherited.ts";
import type { Part } from "./mend.ts";
import { removeTrees } from "./owner.ts";
import { forgetGround, GROUND_RECORD, markBegun, readGround, readState, type VolumeState, wasBegun } from "./volume.ts";
import { checkOutAll, type Wanted } from "./wanted.ts";

/** Applies the last checkpoint. Resolves with false if there is none. */
export type Restore = (part?: Part) => Promise<unknown>;
/** Puts an environment in the home folder, or else leaves that as it was. */
export type Unpack = () => Promise<void>;

export interface Layout {
  home: string;
  directory: string;
  wanted: Wanted[];
  notify: Notify;
  onMended(text: string): void;
  /** Runs in each repository that is whole. */
  inEach(work: (checkout: Checkout, home: string) => Promise<void>): Promise<unknown>;
}

/** `files` are the project's that are there already. `isNew`: nothing was done in these checkouts before. */
export async function layOut(
  { home, directory, wanted, inEach, ...telling }: Layout,
  restore: Restore,
  unpack?: Unpack,
): Promise<VolumeState & { isNew: boolean }> {
  const state = await readState(home);
  // Checkouts with no record at all mean that the agent removed it, and they hold its work.
  const isUnused = !state && (existsSync(join(home, GROUND_RECORD)) || !existsSync(join(directory, ".git")));
  const isFresh = wasBegun(home) || isUnused;
  const ground = isFresh ? await begin(home, unpack) : null;
  const sources = await checkOutAll(wanted, { home, state, ground, restore, ...telling });
  await Promise.all(FILE_FOLDERS.map((name) => mkdir(join(home, name), { recursive: true })));
  const isNew = isFresh && (await restore()) === false;
  if (isFresh) await inEach(hideInherited);
  return { sources, files: (ground ?? state)?.files ?? [], isNew };
}

/** Readies a volume that holds no work. Returns the record of its clean checkouts, if it has or gets any. */
async function begin(home: string, unpack?: Unpack): Promise<VolumeState | null> {
  if (wasBegun(home)) await allOf([removeTrees(join(home, "repos"), join(home, "specs")), forgetGround(home)]);
  // An environment replaces these folders. If the agent removed the volume's record, they may hold its work.
  const isBare = wasBegun(home) || !["repos", "scratch"].some((name) => existsSync(join(home, name)));
  await markBegun(home);
  if (isBare) await unpack?.();
  const ground = await readGround(home);
  await forgetGround(home);
  return ground;
}
