import { CHUNK_BYTES, type Content } from "@deskhand/protocol/link";
import { hashOf } from "./chunks.ts";
import type { Store } from "./store.ts";

/** Whole small files in a store, for the server's own changes to a checkpoint. */
export interface Contents {
  read(content: Content): Promise<Buffer>;
  write(data: Buffer): Promise<Content>;
}

export function contentsIn(store: Pick<Store, "readChunk" | "addChunk">): Contents {
  return {
    async read({ size, chunks }) {
      // The sandbox wrote the list, which may be longer than the size calls for.
      const needed = chunks.slice(0, Math.ceil(size / CHUNK_BYTES));
      return Buffer.concat(await Promise.all(needed.map(store.readChunk)));
    },
    async write(data) {
      const chunks: string[] = [];
      for (let at = 0; at < data.length; at += CHUNK_BYTES) {
        const chunk = data.subarray(at, at + CHUNK_BYTES);
        await store.addChunk(chunk);
        chunks.push(hashOf(chunk));
      }
      return { size: data.length, chunks };
    },
  };
}
