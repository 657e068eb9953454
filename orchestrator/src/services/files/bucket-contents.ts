import type { Bucket } from "../../base/bucket/bucket.ts";
import { type Contents, contentsGone } from "./contents.ts";
import type { DiskContents } from "./disk-contents.ts";

const keyOf = (hash: string) => `files/${hash.slice(0, 2)}/${hash}`;

/** A file's key is its hash, which is known only at its end, so each passes through the local disk on its way. */
export function bucketContents(bucket: Bucket, spool: DiskContents): Contents {
  return {
    async stage(source) {
      const { hash, size, discard, open } = await spool.stage(source);
      async function keep(): Promise<void> {
        if (!(await bucket.has(keyOf(hash)))) await bucket.upload(keyOf(hash), open(), size);
        await discard();
      }
      return { hash, size, discard, keep };
    },

    read: async (hash, span) => (await bucket.get(keyOf(hash), span)) ?? Promise.reject(contentsGone()),

    remove: (hash) => bucket.remove(keyOf(hash)),

    async *list() {
      for await (const { objects } of bucket.list("files", "deep")) {
        yield objects.flatMap(({ name }) => /^[0-9a-f]{2}\/([0-9a-f]{64})$/.exec(name)?.[1] ?? []);
      }
    },

    room: spool.room,
  };
}
