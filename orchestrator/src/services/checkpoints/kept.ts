import { chunksOf, type Manifest, type SavedFile } from "@deskhand/protocol/link";
import { basesOf } from "./pins.ts";
import { KEPT, type Shelf } from "./shelf.ts";

/** A checkpoint that is kept under a name. Its manifest is a chunk, and all of this is the name of an empty file. */
export interface Kept {
  number: number;
  name: string;
  hash: string;
}

export const keptPath = ({ number, name, hash }: Kept): string => `${KEPT}/${number}.${name}.${hash}`;

/** Oldest first. A name is there twice if the server was killed as it was replaced, and the later one counts. */
export async function listKept(shelf: Shelf): Promise<Kept[]> {
  const parts = (await shelf.names(KEPT)).map((file) => file.split("."));
  const all = parts.map(([number, name = "", hash = ""]) => ({ number: Number(number), name, hash }));
  return all.sort((a, b) => a.number - b.number);
}

/** What the kept checkpoints rest on. It saves reading them all at each pruning, and can always be dropped. */
export interface Ledger {
  /** Those that it has taken in. */
  paths: string[];
  past: Set<string>;
  successors: Map<string, string>;
  /** `<repository> <commit>`. */
  bases: Set<string>;
}

/** Brings a ledger up to date. The earlier one must not be used again. */
export async function ledgerOf(
  kept: Kept[],
  read: (kept: Kept) => Promise<Manifest>,
  earlier: Ledger | undefined,
): Promise<Ledger> {
  const paths = kept.map(keptPath);
  const holds = earlier?.paths.every((path, index) => path === paths[index]);
  const ledger: Ledger = (holds && earlier) || { paths: [], past: new Set(), successors: new Map(), bases: new Set() };
  if (ledger.paths.length === paths.length) return ledger;

  const seen = new Set<string>();
  const replaced: [string, string][] = [];
  let newer = new Map<string, string[]>();
  // The last one that it knows is read again, since its chunks had no successors then.
  for (const one of kept.slice(Math.max(0, ledger.paths.length - 1)).reverse()) {
    const manifest = await read(one);
    const places = placesIn(manifest).set("", [one.hash]);
    for (const [place, chunks] of places) {
      const next = newer.get(place);
      for (const [index, hash] of chunks.entries()) {
        const successor = next?.[index] ?? next?.at(-1);
        if (successor && successor !== hash && !seen.has(hash)) replaced.push([hash, successor]);
      }
    }
    for (const hash of chunksOf(manifest).add(one.hash)) seen.add(hash);
    for (const base of basesOf(manifest)) ledger.bases.add(base);
    newer = places;
  }
  for (const hash of seen) {
    ledger.past.add(hash);
    ledger.successors.delete(hash);
  }
  for (const [hash, successor] of replaced.reverse()) ledger.successors.set(hash, successor);
  return { ...ledger, paths };
}

/** The chunks of each file and pack, by a key that is the same in the next checkpoint. */
function placesIn({ repositories, plan, files }: Manifest): Map<string, string[]> {
  const places = new Map<string, string[]>();
  function add(root: string, list: SavedFile[]): void {
    for (const file of list) if (file.kind === "file") places.set(`${root}/${file.path}`, file.content.chunks);
  }
  add("", files);
  add("specs", plan?.files ?? []);
  for (const { path, files, gitFiles, pack } of repositories) {
    add(path, files);
    add(`${path}/.git`, gitFiles);
    places.set(path, pack?.chunks ?? []);
  }
  return places;
}
