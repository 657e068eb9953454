import type { Readable } from "node:stream";
import type { Span } from "../../base/bucket/span.ts";
import { UserError } from "../../base/errors.ts";
import { createLocks } from "../../base/locks.ts";

export interface Content {
  /** SHA-256, in hex. */
  hash: string;
  size: number;
}

/** Received in full, and not yet sure to be found under its hash. */
export interface Staged extends Content {
  /** Resolves once it is durable. */
  keep(): Promise<void>;
  /** Does nothing to what was kept. */
  discard(): Promise<void>;
}

/** Where the bytes of stored files are, by hash. It knows nothing of names. */
export interface Contents {
  /** A source that throws leaves nothing behind. */
  stage(source: AsyncIterable<Buffer>): Promise<Staged>;
  /** The span is not empty. */
  read(hash: string, span: Span): Promise<Readable>;
  remove(hash: string): Promise<void>;
  /** Every hash that is kept, in batches. */
  list(): AsyncIterable<string[]>;
  /** How many more bytes it could take. */
  room(): Promise<number>;
}

/** Held from keeping contents until they have a name, and from finding that they have none until they are removed. */
export const withHash = createLocks();

export function contentsGone(): UserError {
  const message = "The file's contents are gone: it was just deleted, or the storage has lost them.";
  return new UserError("contents_gone", message, { status: 410 });
}
