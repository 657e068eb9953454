import { existsSync } from "node:fs";
import { join } from "node:path";
import { inParallel } from "../../../base/in-parallel.ts";
import type { RepositoryRow } from "../../../work/projects/tables.ts";
import type { Context } from "../context/context.ts";
import type { Mirror } from "../core/mirror.ts";
import { upstreamRef } from "../core/refs.ts";
import { arrange } from "./client.ts";
import { hasObject, Pointer } from "./store.ts";

const MAX_POINTER_BYTES = 1024;
const BLOBS_AT_ONCE = 5000;
const BATCH_SIZE = 100;

/** Sends upstream the large files of the commits that it lacks. They go first, as hosts refuse a pointer to nothing. */
export async function uploadLargeFiles(context: Context, repository: RepositoryRow, commit: string): Promise<void> {
  const mirror = context.mirror(repository.id);
  if (!existsSync(join(mirror.path, "lfs"))) return;
  const pointers = await newPointers(mirror, commit);
  const remote = context.remoteOf(repository);
  const commits = [upstreamRef(repository.baseBranch)];
  const source = { mirror, commits, address: remote.address, remote: async () => remote };
  for (let at = 0; at < pointers.length; at += BATCH_SIZE) {
    const transfers = await arrange(context, source, "upload", pointers.slice(at, at + BATCH_SIZE));
    await inParallel([...transfers.values()], (transfer) => transfer());
  }
}

async function newPointers(mirror: Mirror, commit: string): Promise<Pointer[]> {
  const range = [commit, "--not", `--glob=${upstreamRef("*")}`];
  const objects = await mirror.run(["rev-list", "--objects", "--no-object-names", ...range]);
  const sizes = await mirror.run(["cat-file", "--batch-check"], { input: objects });
  const small = [...sizes.matchAll(/^(\w+) blob (\d+)$/gm)].filter(([, , size]) => Number(size) < MAX_POINTER_BYTES);
  const pointers = new Map<string, Pointer>();
  for (let at = 0; at < small.length; at += BLOBS_AT_ONCE) {
    const input = small.slice(at, at + BLOBS_AT_ONCE).map(([, id]) => `${id}\n`);
    const contents = await mirror.run(["cat-file", "--batch"], { input: input.join("") });
    for (const [, oid, size] of contents.matchAll(/^oid sha256:(\w+)\nsize (\d+)$/gm)) {
      const { data } = Pointer.safeParse({ oid, size: Number(size) });
      if (data && (await hasObject(mirror.path, data))) pointers.set(data.oid, data);
    }
  }
  return [...pointers.values()];
}
