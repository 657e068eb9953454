import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { SavedFile, SavedRepository } from "@deskhand/protocol/link";
import type { Objects } from "./objects.ts";
import { raw, toSavedName } from "./saved-names.ts";

type PlainFile = Extract<SavedFile, { kind: "file" }>;
type ReadChunk = (hash: string) => Promise<Buffer>;

const TIMEOUT_MS = 120_000;
/** Files up to this size are read whole, this many at once. */
const SMALL = { bytes: 256 * 1024, atOnce: 64 };

export async function* bytesOf(read: ReadChunk, chunks: string[]): AsyncGenerator<Buffer> {
  for (const hash of chunks) yield await read(hash);
}

/** No attribute for line ends, `ident` or an encoding would have git store these bytes differently. */
const isVerbatim = (bytes: Buffer) =>
  !bytes.includes("\r") && !bytes.includes(0) && !bytes.includes("$Id") && isUtf8(bytes);

export const isInGit = (path: string): boolean => /(^|\/)\.git(\/|$)/i.test(path);

const modeOf = ({ mode }: PlainFile) => (mode & 0o100 ? "100755" : "100644");

/**
 * The tree that `git add -A` would make of a checkpoint, with the repository's rules for line endings. No filter is
 * configured here, so none runs. Links are never made on disk, so nothing can be written through one.
 */
export async function treeOfWork(
  objects: Objects,
  scratch: string,
  saved: SavedRepository,
  read: ReadChunk,
): Promise<string> {
  const workTree = join(scratch, "files");
  await mkdir(workTree);
  const env = { GIT_INDEX_FILE: join(scratch, "index"), GIT_DIR: ".", GIT_WORK_TREE: workTree };
  const config: [string, string][] = [
    ["core.fileMode", "true"],
    ["core.safecrlf", "false"],
    ["core.fsyncMethod", "batch"],
  ];
  const git = async (args: string[], lines: string[] = []) => {
    const input = raw(lines.map((line) => `${line}\0`).join(""));
    return (await objects.run(args, { env, config, input, timeoutMs: TIMEOUT_MS })).trim();
  };

  const files = saved.files.filter(({ path }) => !isInGit(path));
  const { entries, rest } = await packVerbatim(objects, files, read);
  if (saved.head !== null) await git(["read-tree", saved.head]);
  const listing = rest.length === 0 ? "" : await git(["ls-files", "-z", "--format=%(objectname) %(path)"]);
  const committed = new Set(listing.split("\0"));

  const locationOf = ({ path }: PlainFile) => `${toSavedName(workTree)}/${path}`;
  for (const file of rest) {
    const location = locationOf(file);
    await mkdir(raw(dirname(location)), { recursive: true });
    const mode = file.mode & 0o100 ? 0o700 : 0o600;
    await pipeline(bytesOf(read, file.content.chunks), createWriteStream(raw(location), { mode }));
  }
  // A file that still has its committed bytes is nobody's change, even if a later rule would convert it.
  const input = rest.map((file) => `${quoted(locationOf(file))}\n`).join("");
  const hashing = ["hash-object", "--no-filters", "--stdin-paths"];
  const ids = (await objects.run(hashing, { input, timeoutMs: TIMEOUT_MS })).split("\n");
  const edited: string[] = [];
  for (const [index, file] of rest.entries()) {
    if (committed.has(`${ids[index]} ${raw(file.path)}`)) entries.push(`${modeOf(file)} ${ids[index]}\t${file.path}`);
    else edited.push(file.path);
  }

  const zero = "0".repeat(saved.head?.length ?? 0);
  const removals = saved.head === null ? [] : saved.deleted.map((path) => `0 ${zero}\t${path}`);
  await git(["update-index", "-z", "--index-info"], [...removals, ...entries]);
  await git(["update-index", "--add", "--replace", "-z", "--stdin"], edited);
  return git(["write-tree"]);
}

export const quoted = (bytes: string) =>
  `"${bytes.replace(/[^ !#-[\]-~]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`)}"`;

/**
 * Stores links, and the files that git would not convert, in one pack: a file on disk and a loose object for each cost
 * ten times as much. Returns their index entries, and the other files.
 */
async function packVerbatim(objects: Objects, files: SavedFile[], read: ReadChunk) {
  const algorithm = (await objects.run(["rev-parse", "--show-object-format"])).trim();
  const entries: string[] = [];
  const rest: PlainFile[] = [];

  function blob(mode: string, path: string, bytes: Buffer): Buffer[] {
    const id = createHash(algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
    entries.push(`${mode} ${id}\t${path}`);
    return [Buffer.from(`blob\ndata ${bytes.length}\n`), bytes];
  }
  async function commandFor(file: SavedFile): Promise<Buffer[]> {
    if (file.kind === "folder") return [];
    if (file.kind === "link") return blob("120000", file.path, raw(file.target));
    const [only, ...more] = file.content.chunks;
    if (more.length === 0 && file.content.size <= SMALL.bytes) {
      const bytes = only === undefined ? Buffer.alloc(0) : await read(only);
      if (isVerbatim(bytes)) return blob(modeOf(file), file.path, bytes);
    }
    rest.push(file);
    return [];
  }
  async function* commands(): AsyncGenerator<Buffer> {
    for (let at = 0; at < files.length; at += SMALL.atOnce) {
      yield Buffer.concat((await Promise.all(files.slice(at, at + SMALL.atOnce).map(commandFor))).flat());
    }
  }

  const input = Readable.from(commands(), { objectMode: false });
  const packing = objects.stream(["fast-import", "--quiet", "--depth=0"], { input, timeoutMs: TIMEOUT_MS });
  packing.stdout.resume();
  await packing.done;
  // To git, input that failed has only ended.
  if (input.errored) throw input.errored;
  return { entries, rest };
}
