import { decodeText, encodingOf } from "@deskhand/protocol";
import { readAll, readUpTo } from "@deskhand/protocol/link";
import { MAX_TOOLCHAIN_FILE_BYTES as MAX_FILE_BYTES } from "@deskhand/protocol/toolchains";
import { type Git, upstreamRef } from "../../../services/git/context/git.ts";
import type { RepositoryRow } from "../../../work/projects/tables.ts";
import type { Tree, TreeFile } from "./tree.ts";

const MAX_LISTING_BYTES = 32 * 2 ** 20;
const MAX_DEPTH = 6;
const MAX_FILES_READ = 300;
const HEADER_BYTES = 100;
const TIMEOUT_MS = 30_000;

export async function readTree(
  git: Git,
  repository: RepositoryRow,
  isWanted: (path: string) => boolean,
): Promise<Tree> {
  const files = new Map<string, TreeFile>();
  const head = await git.resolve(repository, upstreamRef(repository.baseBranch));
  if (!head) return { repository: repository.name, files, whole: true };
  const stream = (args: string[], input?: string) =>
    git.stream(git.mirrorPath(repository.id), args, { input, timeoutMs: TIMEOUT_MS });

  const listing = stream(["ls-tree", "-r", "-z", "--long", head]);
  const { bytes, whole } = await readUpTo(listing.stdout, MAX_LISTING_BYTES);
  if (whole) await listing.done;
  const entries = bytes
    .toString()
    .split("\0")
    .slice(0, -1)
    .flatMap((line) => {
      const [, mode, id = "", size, path = ""] = /^(\d+) blob (\w+) +(\d+)\t(.*)$/s.exec(line) ?? [];
      const depth = path.split("/").length;
      return mode && depth <= MAX_DEPTH ? { mode, id, size: Number(size), path, depth } : [];
    })
    .sort((one, other) => one.depth - other.depth);

  const wanted: { file: TreeFile; id: string; size: number }[] = [];
  for (const { mode, id, size, path } of entries) {
    const file: TreeFile = { executable: mode === "100755" };
    files.set(path, file);
    if (!isWanted(path)) continue;
    if (mode === "120000") file.unread = "It is a link.";
    else if (wanted.length === MAX_FILES_READ) file.unread = `Only ${MAX_FILES_READ} files of a repository are read.`;
    else wanted.push({ file, id, size });
  }

  // A lockfile names its tool at its top.
  for (const { file, id } of wanted.filter(({ size }) => size > MAX_FILE_BYTES)) {
    const { bytes } = await readUpTo(stream(["cat-file", "blob", id]).stdout, MAX_FILE_BYTES);
    file.text = decodeText(bytes, encodingOf(bytes, true));
    file.unread = `It is over ${MAX_FILE_BYTES / 1024} kB.`;
  }

  const small = wanted.filter(({ size }) => size <= MAX_FILE_BYTES);
  const batch = stream(["cat-file", "--batch"], small.map(({ id }) => `${id}\n`).join(""));
  const contents = await readAll(batch.stdout, MAX_FILES_READ * (MAX_FILE_BYTES + HEADER_BYTES));
  await batch.done;
  let offset = 0;
  for (const { file, size } of small) {
    const start = contents.indexOf("\n", offset) + 1;
    file.text = decodeText(contents.subarray(start, start + size));
    offset = start + size + 1;
  }
  return { repository: repository.name, files, whole };
}
