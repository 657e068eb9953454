import { Readable } from "node:stream";
import { checkpointLimits, type SavedRepository } from "@deskhand/protocol/link";
import type { Objects } from "./objects.ts";
import { fromSavedName } from "./saved-names.ts";
import type { Snapshot } from "./snapshots.ts";
import { bytesOf, treeOfWork } from "./work-tree.ts";

export interface SavedWork {
  saved: SavedRepository;
  readChunk(hash: string): Promise<Buffer>;
  /** The working branch, and its newest commit in the mirror. */
  branch: string;
  head: string | null;
  /** Its earlier heads that Deskhand has replaced, oldest first. */
  replaced: string[];
}

const TIMEOUT_MS = 120_000;
const NOTHING: Snapshot = { commit: null, parent: null };

export const isDirty = ({ files, deleted }: SavedRepository): boolean => files.length + deleted.length > 0;

/** A commit of what a checkpoint adds to the working branch, or none when it adds nothing that can be shown. */
export async function commitSavedWork(objects: Objects, scratch: string, work: SavedWork): Promise<Snapshot> {
  const { saved, head } = work;
  const read = counted(work.readChunk);
  if (saved.pack) await unpack(objects, saved.pack.chunks, read);
  const snapshot = async () => {
    if (!isDirty(saved)) return saved.head;
    return objects.commit(await treeOfWork(objects, scratch, saved, read), saved.head === null ? [] : [saved.head]);
  };

  const isOnBranch = saved.branch !== null && fromSavedName(saved.branch) === work.branch;
  const isAhead = head === null || (saved.head !== null && (await objects.contains(saved.head, head)));
  const from = isAhead || !isOnBranch ? null : await replacedUnder(objects, work);
  if (from !== null && head !== null) {
    // The sandbox has yet to follow, and will take this work along when it does.
    const ours = await snapshot();
    if (ours === null || ours === from) return NOTHING;
    const { tree } = await objects.mergeFrom(from, await objects.treeOf(head), ours);
    return { commit: await objects.commit(tree, [head]), parent: head };
  }
  if (isAhead || (isOnBranch && saved.pushed === head)) return { commit: await snapshot(), parent: saved.head };

  // The branch has moved since the checkpoint. Saved changes that clash with it have most likely been committed.
  const isBehind = isOnBranch && saved.head !== null && (await objects.contains(head, saved.head));
  const older = isBehind && isDirty(saved) ? await snapshot() : null;
  if (older === null) return NOTHING;
  const { tree, conflicts } = await objects.merge(head, older);
  return conflicts ? NOTHING : { commit: await objects.commit(tree, [head]), parent: head };
}

export async function unpack(objects: Objects, chunks: string[], read: SavedWork["readChunk"]): Promise<void> {
  const input = Readable.from(bytesOf(read, chunks));
  const unpacking = objects.stream(["index-pack", "--stdin", "--strict"], { input, timeoutMs: TIMEOUT_MS });
  unpacking.stdout.resume();
  await unpacking.done;
}

async function replacedUnder(objects: Objects, { saved, replaced }: SavedWork): Promise<string | null> {
  for (const commit of replaced.toReversed()) {
    if (saved.head !== null && (await objects.contains(saved.head, commit))) return commit;
  }
  return null;
}

/** A manifest can name one chunk any number of times, so what is read is counted. */
export function counted(readChunk: SavedWork["readChunk"]): SavedWork["readChunk"] {
  let left = checkpointLimits.totalBytes + checkpointLimits.packBytes;
  return async (hash) => {
    const chunk = await readChunk(hash);
    left -= chunk.length;
    if (left < 0) throw new Error("The checkpoint is larger than its limit");
    return chunk;
  };
}
