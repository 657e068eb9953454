import { readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Manifest, SavedFile } from "@deskhand/protocol/link";
import * as z from "zod";
import { bytesOf } from "../../../shared/byte-strings.ts";
import { ignore } from "../../../shared/failures.ts";
import { FILE_FOLDERS } from "../../../shared/places.ts";
import { gitFolderOf, isWithin, statOf } from "../common/paths.ts";
import { removeFiles } from "./files.ts";
import { hideLeftovers } from "./leftovers.ts";
import { type RestoreOptions, restoreManifest } from "./restore.ts";

type Listing = Omit<Manifest, "omitted">;

export interface InPlace {
  /** Describes the work that is on the volume, and stores nothing. */
  survey(): Promise<Listing>;
  /** Makes checkouts that hold no work what fresh clones would be, and leaves their ignored files. */
  reclone(): Promise<void>;
}

/** Files, each list with the folder that it is in. That folder stays, since a program may be standing in it. */
const Work = z.array(z.object({ root: z.string(), paths: z.array(z.string()) }));
type Work = z.infer<typeof Work>;

/** While it is there, a restore is unfinished. */
const RECORD = ".deskhand/replacing.json";
/** Git cannot do without these. A restore writes over them. */
const GIT_SETTINGS = /^(config$|info\/|lfs\/)/;

const pathsOf = (files: SavedFile[]) => files.map(({ path }) => path);

/** Replaces the work on a volume with a checkpoint's. It can be cut off and begun again, even with another checkpoint. */
export async function restoreInPlace(manifest: Manifest, volume: InPlace, options: RestoreOptions): Promise<void> {
  const home = bytesOf(options.home);
  const record = join(options.home, RECORD);
  const planFolder = bytesOf(options.assignment.planFolder ?? "");
  const present = await volume.survey();
  // Half-way, an earlier `.gitignore` may be back, and a survey would then take ignored files for work.
  const recorded = await readFile(record, "utf8")
    .then((text) => Work.parse(JSON.parse(text)))
    .catch(ignore);
  const work = recorded ?? (await workIn(present, home, planFolder));
  const all = [...work, ...(await workIn(manifest, home, planFolder))];
  await writeFile(`${record}.new`, JSON.stringify(all), { flush: true });
  await rename(`${record}.new`, record);

  const onDisk = new Map(present.files.map((file) => [file.path, file]));
  const same = new Set(pathsOf(manifest.files.filter((file) => isDeepStrictEqual(file, onDisk.get(file.path)))));
  for (const { root, paths } of work) {
    const isStale = (path: string) => !same.has(`${root}/${path}`.slice(home.length + 1));
    await removeFiles(root, paths.filter(isStale));
  }
  await volume.reclone();
  await restoreManifest({ ...manifest, files: manifest.files.filter(({ path }) => !same.has(path)) }, options);
  await hideLeftovers(home, manifest, options.warn);
  await rm(record);
}

async function workIn({ repositories, plan, files }: Listing, home: string, planFolder: string): Promise<Work> {
  const work: Work = [];
  for (const saved of repositories) {
    const root = `${home}/${saved.path}`;
    work.push({ root, paths: pathsOf(saved.files) });
    const paths = pathsOf(saved.gitFiles).filter((path) => !GIT_SETTINGS.test(path));
    if (paths.length > 0 && statOf(`${root}/.git`)) work.push({ root: await gitFolderOf(root), paths });
  }
  if (plan) work.push({ root: `${home}/specs/${planFolder}`, paths: pathsOf(plan.files) });
  const loose = pathsOf(files);
  for (const folder of FILE_FOLDERS) {
    const inside = loose.filter((path) => path.startsWith(`${folder}/`));
    work.push({ root: `${home}/${folder}`, paths: inside.map((path) => path.slice(folder.length + 1)) });
  }
  work.push({ root: home, paths: loose.filter((path) => !FILE_FOLDERS.some((folder) => isWithin(path, folder))) });
  return work;
}
