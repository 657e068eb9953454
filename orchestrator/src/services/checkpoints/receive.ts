import { checkpointLimits, MalformedCheckpoint, Manifest, readCheckpointFrames } from "@deskhand/protocol/link";
import { UserError } from "../../base/errors.ts";
import { hasMoreValues } from "../../base/json.ts";
import { BLOCK_BYTES } from "./shelf.ts";
import type { Store } from "./store.ts";

const WRITES_AT_ONCE = 16;
/** A file takes about ten, so this is several times what the limit on files calls for. */
const MAX_MANIFEST_VALUES = 4_000_000;

/** Stores an upload's chunks and parses its manifest. `charge` is told of each write first, and throws to refuse it. */
export async function receive(
  store: Store,
  body: AsyncIterable<Buffer>,
  charge: (bytes: number) => void,
): Promise<{ manifest: Manifest; json: Buffer }> {
  const pieces: Buffer[] = [];
  const writes: Promise<void>[] = [];
  let manifestBytes = 0;
  try {
    for await (const { kind, data } of readCheckpointFrames(body)) {
      charge(Math.max(data.length, BLOCK_BYTES));
      if (kind === "manifest") {
        manifestBytes += Math.max(data.length, BLOCK_BYTES);
        if (manifestBytes > checkpointLimits.manifestBytes) throw tooLarge("Its list of files is too long");
        pieces.push(data);
        continue;
      }
      const write = store.addChunk(data);
      write.catch(() => {});
      if (writes.push(write) >= WRITES_AT_ONCE) await writes.shift();
    }
    await Promise.all(writes);
    const json = Buffer.concat(pieces);
    return { manifest: parse(json), json };
  } catch (error) {
    await Promise.allSettled(writes);
    if (!(error instanceof MalformedCheckpoint)) throw error;
    throw new UserError("checkpoint_malformed", `The checkpoint is malformed. ${error.message}.`);
  }
}

export function tooLarge(why: string): UserError {
  const message = `The checkpoint is too large. ${why}. Delete files in the sandbox, or have git ignore them.`;
  return new UserError("checkpoint_too_large", message, { status: 413 });
}

function parse(json: Buffer): Manifest {
  if (hasMoreValues(json, MAX_MANIFEST_VALUES)) throw tooLarge("Its list of files is too long");
  let value: unknown;
  try {
    value = JSON.parse(json.toString());
  } catch {
    throw new MalformedCheckpoint("Its manifest is not JSON");
  }
  const parsed = Manifest.safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new MalformedCheckpoint(`${issue?.path.join(".")}: ${issue?.message}`);
}
