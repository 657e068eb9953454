import { createWriteStream } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { type Content, checkpointLimits, type SavedRepository } from "@deskhand/protocol/link";
import type { Objects } from "./objects.ts";
import type { Snapshot } from "./snapshots.ts";

export interface SavedWork {
  saved: SavedRepository;
  readChunk(hash: string): Promise<Buffer>;
  /** The working branch, and its newest commit in the mirror. */
  branch: string;
  head: string | null;
}

const TIMEOUT_MS = 120_000;
const NOTHING: Snapshot = { commit: null, parent: null };
const raw = (bytes: string) => Buffer.from(bytes, "latin1");

export const isDirty = ({ files, deleted }: SavedRepository): boolean => files.length + deleted.length > 0;

/** A commit of what a checkpoint adds to the working branch, or none when it adds nothing that can be shown. */
export async function commitSavedWork(objects: Objects, scratch: string, work: SavedWork): Promise<Snapshot> {
  const { saved, head } = work;
  const read = reader(work.readChunk);
  if (saved.pack) {
    const unpacking = objects.stream(["index-pack", "--stdin", "--strict"], {
      input: Readable.from(read(saved.pack)),
      timeoutMs: TIMEOUT_MS,
    });
    unpacking.stdout.resume();
    await unpacking.done;
  }
  const snapshot = async () => {
    if (!isDirty(saved)) return saved.head;
    return objects.commit(await treeOfWork(objects, scratch, saved, read), saved.head === null ? [] : [saved.head]);
  };

  const isOnBranch = saved.branch !== null && raw(saved.branch).toString() === work.branch;
  const isAhead = head === null || (saved.head !== null && (await objects.contains(saved.head, head)));
  if (isAhead || (isOnBranch && saved.pushed === head)) return { commit: await snapshot(), parent: saved.head };

  // The branch has moved since the checkpoint. Saved changes that clash with it have most likely been committed.
  const isBehind = isOnBranch && saved.head !== null && (await objects.contains(head, saved.head));
  const older = isBehind && isDirty(saved) ? await snapshot() : null;
  if (older === null) return NOTHING;
  const { tree, conflicts } = await objects.merge(head, older);
  return conflicts ? NOTHING : { commit: await objects.commit(tree, [head]), parent: head };
}

type Reader = (content: Content) => AsyncGenerator<Buffer>;

/** A manifest can name one chunk any number of times, so what is read is counted. */
function reader(readChunk: SavedWork["readChunk"]): Reader {
  let left = checkpointLimits.totalBytes + checkpointLimits.packBytes;
  return async function* ({ chunks }) {
    for (const hash of chunks) {
      const chunk = await readChunk(hash);
      left -= chunk.length;
      if (left < 0) throw new Error("The checkpoint is larger than its limit");
      yield chunk;
    }
  };
}

/**
 * Adds the files as `git add` would, so that the repository's rules for line endings apply. No filter is configured
 * here, so none runs. Links are never made on disk, so nothing can be written through one.
 */
async function treeOfWork(objects: Objects, scratch: string, saved: SavedRepository, read: Reader): Promise<string> {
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

  const files = saved.files.filter(({ path }) => !/(^|\/)\.git(\/|$)/i.test(path));
  const plain = files.filter((file) => file.kind === "file");
  for (const { path, mode, content } of plain) {
    const location = `${Buffer.from(workTree).toString("latin1")}/${path}`;
    await mkdir(raw(dirname(location)), { recursive: true });
    await pipeline(read(content), createWriteStream(raw(location), { mode: mode & 0o100 ? 0o700 : 0o600 }));
  }

  const links = files.filter((file) => file.kind === "link");
  for (const [index, { target }] of links.entries()) await writeFile(join(scratch, `link-${index}`), raw(target));
  const input = links.map((_, index) => `${join(scratch, `link-${index}`)}\n`).join("");
  const linkIds = (await objects.run(["hash-object", "-w", "--no-filters", "--stdin-paths"], { input })).split("\n");

  if (saved.head !== null) await git(["read-tree", saved.head]);
  const zero = "0".repeat(saved.head?.length ?? 0);
  await git(
    ["update-index", "-z", "--index-info"],
    [
      ...(saved.head === null ? [] : saved.deleted.map((path) => `0 ${zero}\t${path}`)),
      ...links.map(({ path }, index) => `120000 ${linkIds[index]}\t${path}`),
    ],
  );
  await git(
    ["update-index", "--add", "--replace", "-z", "--stdin"],
    plain.map(({ path }) => path),
  );
  return git(["write-tree"]);
}
