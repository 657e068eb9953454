import type { IncomingMessage } from "node:http";
import type { Db } from "../../base/db/db.ts";
import { UserError } from "../../base/errors.ts";
import { describeBytes } from "../../base/sizes.ts";
import type { Contents, Staged } from "./contents.ts";
import { overQuota, quotaOf, usedBefore } from "./quota.ts";
import type { Scope } from "./scopes.ts";

export interface Upload {
  /** Null when the sender does not say. */
  size: number | null;
  bytes: AsyncIterable<Buffer>;
}

/** A refusal midway leaves the connection open, so that the sender can be told why. */
export function uploadOf(request: IncomingMessage): Upload {
  async function* bytes(): AsyncGenerator<Buffer> {
    try {
      yield* request.iterator({ destroyOnReturn: false });
    } catch {
      throw new UserError("upload_cut", "The upload was cut off, and nothing of it was kept. Send it again.");
    } finally {
      request.resume();
    }
  }
  const length = request.headers["content-length"];
  return { size: length === undefined ? null : Number(length), bytes: bytes() };
}

interface Dependencies {
  db: Db;
  contents: Contents;
  maxFileBytes: number;
}

/** Refuses a stated size before reading anything, and an unstated one as soon as it passes a limit. */
export async function receive(dependencies: Dependencies, scope: Scope, upload: Upload): Promise<Staged> {
  const { db, contents, maxFileBytes } = dependencies;
  const quota = await quotaOf(db, scope);
  const used = quota === null ? 0 : await usedBefore(db, scope, quota, upload.size ?? maxFileBytes);
  const room = await contents.room();

  function check(size: number): void {
    if (size > maxFileBytes) {
      const message = `A file can hold at most ${describeBytes(maxFileBytes)}. Split it, or raise DESKHAND_MAX_FILE_MB.`;
      throw new UserError("too_large", message, { status: 413 });
    }
    if (quota !== null && size > 0 && used + size > quota) throw overQuota(quota, used);
    if (size > room) {
      const message = `The server's disk has room for only ${describeBytes(room)}. Free some space and try again.`;
      throw new UserError("disk_full", message, { status: 507 });
    }
  }

  async function* checked(): AsyncGenerator<Buffer> {
    let size = 0;
    for await (const chunk of upload.bytes) {
      size += chunk.length;
      check(size);
      yield chunk;
    }
  }

  check(upload.size ?? 0);
  return contents.stage(checked());
}
