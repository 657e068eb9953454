import { PassThrough } from "node:stream";
import type { Content } from "@deskhand/protocol/link";
import { textOf } from "../../../shared/byte-strings.ts";
import { runGit } from "../../workspace/run-git.ts";
import { asLines, git, linesOf, statOf, typesOf } from "../common/paths.ts";
import type { Upload } from "../common/store.ts";
import { sendChunks } from "./contents.ts";

export interface Wanted {
  commits: string[];
  /** What tags and notes point at, which may be any kind of object. */
  labels: string[];
  /** What the files of a stash, merge or rebase name. Some are not objects at all. */
  mentioned: string[];
  blobs: string[];
  /** Commits that the mirror has, with all before them. */
  shared: string[];
}

export interface History {
  bases: string[];
  pack: Content | null;
  /** The LFS objects that the pack's pointers name, as paths in git's folder. */
  lfs: string[];
}

export class HistoryTooLarge extends Error {}

/** Sends the objects that the mirror lacks, as one pack. */
export async function saveHistory(
  { root, gitFolder }: { root: string; gitFolder: string },
  wanted: Wanted,
  upload: Upload,
  maxBytes: number,
): Promise<History> {
  const peeled = wanted.labels.map((id) => `${id}^{}`);
  const mentioned = [...(await typesOf(root, [...wanted.mentioned, ...peeled]))].filter(
    ([, type]) => type === "commit",
  );
  const tips = new Set([...wanted.commits, ...mentioned.map(([id]) => id)]);
  const { bases, unshared } = await divide(root, [...tips], wanted.shared);
  const objects = [...wanted.blobs, ...wanted.labels.filter((id) => !tips.has(id))];
  if (unshared === 0 && objects.length === 0) return { bases, pack: null, lfs: [] };

  const input = asLines([...tips, ...objects, ...bases.map((base) => `^${base}`)]);
  const size = await git(root, ["rev-list", "--objects", "--disk-usage", "--stdin"], { input });
  if (Number(size) > maxBytes) throw new HistoryTooLarge();

  const output = new PassThrough();
  // One thread gives the same bytes each time, so that a pack is not sent again after a wake.
  const args = ["pack-objects", "--revs", "--stdout", "--quiet", "--delta-base-offset", "--threads=1"];
  const [pack, , lfs] = await Promise.all([
    sendChunks(upload, output),
    runGit(textOf(root), args, { input, output, config: ["pack.compression=1"] }),
    statOf(`${gitFolder}/lfs/objects`) ? lfsObjects(root, input) : [],
  ]);
  return { bases, pack, lfs };
}

/** Finds where the tips' history meets the mirror's. */
async function divide(root: string, tips: string[], shared: string[]): Promise<{ bases: string[]; unshared: number }> {
  const isShared = new Set(shared);
  if (tips.every((tip) => isShared.has(tip))) return { bases: tips.toSorted(), unshared: 0 };
  const input = asLines([...tips, ...shared.map((commit) => `^${commit}`)]);
  const listed = linesOf(await git(root, ["rev-list", "--boundary", "--stdin"], { input }));
  const unshared = new Set(listed.filter((line) => !line.startsWith("-")));
  const edge = listed.filter((line) => line.startsWith("-")).map((line) => line.slice(1));
  return {
    bases: [...new Set([...edge, ...tips.filter((tip) => !unshared.has(tip))])].sort(),
    unshared: unshared.size,
  };
}

async function lfsObjects(root: string, revisions: string): Promise<string[]> {
  const filters = ["--filter=blob:limit=1024", "--filter=object:type=blob", "--filter-provided-objects"];
  const small = await git(root, ["rev-list", "--objects", "--no-object-names", ...filters, "--stdin"], {
    input: revisions,
  });
  const pointers = await git(root, ["cat-file", "--batch"], { input: small });
  const ids = new Set(Array.from(pointers.matchAll(/^oid sha256:([0-9a-f]{64})$/gm), ([, id = ""]) => id));
  return [...ids].map((id) => `lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`);
}
