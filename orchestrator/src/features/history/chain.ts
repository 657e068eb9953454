import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { CHUNK_BYTES, type SavedFile, type SavedRepository } from "@deskhand/protocol/link";
import { collect } from "../../services/git/core/run.ts";
import type { Objects } from "../changes/objects.ts";
import { raw, toSavedName } from "../changes/saved-names.ts";
import { counted, unpack } from "../changes/uncommitted.ts";
import { bytesOf, isInGit, quoted } from "../changes/work-tree.ts";

export const MAX_FILE_BYTES = 4 * 1024 * 1024;
const MAX_FORMER_NAMES = 200;
const TIMEOUT_MS = 60_000;
const REF = "refs/deskhand/chain";

export interface Chain {
  /** Oldest first. */
  states: SavedRepository[];
  /** The commit whose files come last, and the one file of it that matters. */
  to: string;
  path: string;
  /** Whether git has stored that file with no carriage return, whatever the sandbox's disk had. */
  isLf: boolean;
  /** The base branch's commit that the work stands on. It is a parent of each, so that its lines are no state's. */
  fork: string | null;
  readChunk(hash: string): Promise<Buffer>;
}

/**
 * Makes a line of commits for `git blame`, one for each state and then one for `to`, in one run of git however many
 * they are. Of the uncommitted files they hold only the one that matters, and those that it may have been renamed from.
 */
export async function commitChain(objects: Objects, chain: Chain): Promise<string[]> {
  const { states, to, fork, isLf } = chain;
  const read = counted(chain.readChunk);
  const trees = await treesOf(objects, states, read);
  const path = toSavedName(chain.path);
  const names = [...new Set(states.flatMap(({ files }) => files.map((file) => file.path)))];
  const wanted = new Set([path, ...(await goneFrom(objects, to, names)).slice(-MAX_FORMER_NAMES)]);
  const isWanted = (file: SavedFile): file is Extract<SavedFile, { kind: "file" }> =>
    file.kind === "file" && wanted.has(file.path) && file.content.size <= MAX_FILE_BYTES && !isInGit(file.path);

  const commit = (mark: number, tree: string | undefined) =>
    `commit ${REF}\nmark :${mark}\ncommitter Deskhand <> ${mark} +0000\ndata 0\n${fork ? `merge ${fork}\n` : ""}` +
    (tree ? `M 040000 ${tree} ""\n` : "deleteall\n");
  const marks = Array.from({ length: states.length + 1 }, (_, index) => index + 1);
  const blobs = new Map<string, number>();

  async function* commands(): AsyncGenerator<Buffer> {
    // From the newest, which is how old versions are read fastest.
    for (const { content } of states.toReversed().flatMap(({ files }) => files.filter(isWanted))) {
      if (blobs.has(content.chunks.join())) continue;
      const mark = marks.length + blobs.size + 1;
      blobs.set(content.chunks.join(), mark);
      const bytes = await buffer(bytesOf(read, content.chunks.slice(0, MAX_FILE_BYTES / CHUNK_BYTES)));
      const data = isLf ? raw(bytes.toString("latin1").replaceAll("\r\n", "\n")) : bytes;
      yield Buffer.concat([raw(`blob\nmark :${mark}\ndata ${data.length}\n`), data]);
    }
    for (const [index, { files, deleted }] of states.entries()) {
      const put = files
        .filter(isWanted)
        .map((file) => `M 100644 :${blobs.get(file.content.chunks.join())} ${quoted(file.path)}\n`);
      yield raw(commit(index + 1, trees[index]) + [...deleted.map((gone) => `D ${quoted(gone)}\n`), ...put].join(""));
    }
    // A ref that is reset to nothing is not written.
    yield raw(`${commit(marks.length, await objects.treeOf(to))}\nreset ${REF}\n\n`);
    yield raw(marks.map((mark) => `get-mark :${mark}\n`).join(""));
  }

  const input = Readable.from(commands(), { objectMode: false });
  const options = {
    input,
    timeoutMs: TIMEOUT_MS,
    config: [
      ["core.fsync", "none"],
      ["fastimport.unpackLimit", "0"],
    ] satisfies [string, string][],
  };
  const ids = await collect(objects.stream(["fast-import", "--quiet"], options));
  // To git, input that failed has only ended.
  if (input.errored) throw input.errored;
  return ids.toString().trim().split("\n");
}

async function idsOf(objects: Objects, names: string[]): Promise<(string | undefined)[]> {
  const input = raw(names.map((name) => `${name}\n`).join(""));
  const lines = (await objects.run(["cat-file", "--buffer", "--batch-check=%(objectname)"], { input })).split("\n");
  return names.map((_, index) => (/^[\da-f]+$/.test(lines[index] ?? "") ? lines[index] : undefined));
}

/** The tree of each state's head. One that was never pushed is in the state's own pack. */
async function treesOf(objects: Objects, states: SavedRepository[], read: Chain["readChunk"]) {
  const find = () =>
    idsOf(
      objects,
      states.map(({ head }) => (head ? `${head}^{tree}` : "0".repeat(40))),
    );
  let trees = await find();
  // The newest pack most likely has the older heads too.
  for (const [index, { head, pack }] of [...states.entries()].reverse()) {
    if (!head || !pack || trees[index]) continue;
    await unpack(objects, pack.chunks, read);
    trees = await find();
  }
  return trees;
}

async function goneFrom(objects: Objects, commit: string, paths: string[]): Promise<string[]> {
  const askable = paths.filter((path) => !/[\r\n]/.test(path));
  const found = await idsOf(
    objects,
    askable.map((path) => `${commit}:${path}`),
  );
  return askable.filter((_, index) => !found[index]);
}
