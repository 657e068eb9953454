import { Readable } from "node:stream";
import type { FileLimits, FileVersion } from "@deskhand/protocol";
import type { BundleItem } from "@deskhand/protocol/link";
import { and, desc, eq, lt, type SQL } from "drizzle-orm";
import type { Span } from "../../base/bucket/span.ts";
import type { Db } from "../../base/db/db.ts";
import { notFound } from "../../base/errors.ts";
import type { Transact, Unit } from "../../base/events/transact.ts";
import { type Content, type Contents, withHash } from "./contents.ts";
import { joinPath, readNewPath, relativeTo } from "./paths.ts";
import { below, findFile, rowAt, walk } from "./queries.ts";
import { bytesOf, MB, quotaOf } from "./quota.ts";
import { type MoveOptions, move, remove } from "./rearrange.ts";
import { receive, type Upload } from "./receive.ts";
import { type Scope, scopeOf, uploadScope } from "./scopes.ts";
import { type FileRow, files, fileVersions } from "./tables.ts";
import { ensureFolder, lockFiles, taken, writeFile } from "./tree.ts";

/** Lets a caller take its own locks before a file is written, and record more in the same transaction. */
export type Around = (unit: Unit, write: () => Promise<FileRow>) => Promise<FileRow>;

/** Paths are within their scope, as a person gave them. */
export interface StoredFiles {
  put(scope: Scope, path: string, upload: Upload, around?: Around): Promise<FileRow>;
  /** Keeps an upload for a message that is still being written. */
  stage(path: string, upload: Upload, personId: string): Promise<FileRow>;
  makeFolder(scope: Scope, path: string): Promise<FileRow>;
  move(from: Scope, fromPath: string, to: Scope, toPath: string, options?: MoveOptions): Promise<FileRow>;
  /** Renames a row within its scope, unless it has left its place since it was read. */
  moveIfAt(row: FileRow, scope: Scope, toPath: string): Promise<void>;
  remove(scope: Scope, path: string, recursive: boolean): Promise<void>;
  versions(id: string, page: { before?: number; limit: number }): Promise<FileVersion[]>;
  contentOf(id: string, version: number): Promise<Content>;
  restore(id: string, version: number): Promise<FileRow>;
  read(hash: string, span: Span): Promise<Readable>;
  /** A file, or a folder and all below it, under another name. */
  items(top: Top, as: string, only?: SQL): AsyncGenerator<BundleItem>;
  limits(scope: Scope): Promise<FileLimits>;
}

/** A row, or the root of a store, which has none. */
export type Top = Pick<FileRow, "storeId" | "path" | "hash" | "size" | "updatedAt">;

interface Dependencies {
  db: Db;
  transact: Transact;
  contents: Contents;
  settings: { maxFileMb: number };
  /** Called when contents may have lost their last name. */
  collectSoon(): void;
}

export function createStoredFiles({ db, transact, contents, settings, collectSoon }: Dependencies): StoredFiles {
  const maxFileBytes = Math.floor(settings.maxFileMb * MB);

  const locked = <T>(work: (unit: Unit) => Promise<T>) =>
    transact(async (unit) => {
      await lockFiles(unit.tx);
      return work(unit);
    });

  async function put(scope: Scope, given: string, upload: Upload, around?: Around): Promise<FileRow> {
    const path = readNewPath(given);
    const there = await rowAt(db, scope.storeId, joinPath(scope.root, path));
    if (there && !there.isFile) throw taken(scope, there);
    const staged = await receive({ db, contents, maxFileBytes }, scope, upload);
    async function write(unit: Unit): Promise<FileRow> {
      await lockFiles(unit.tx);
      return writeFile(unit, scope, path, staged);
    }
    try {
      return await withHash(staged.hash, async () => {
        await staged.keep();
        return transact((unit) => (around ? around(unit, () => write(unit)) : write(unit)));
      });
    } catch (error) {
      await staged.discard();
      collectSoon();
      throw error;
    }
  }

  async function contentOf(on: Db, id: string, version: number): Promise<Content> {
    const [found] = await on
      .select()
      .from(fileVersions)
      .where(and(eq(fileVersions.fileId, id), eq(fileVersions.version, version)));
    if (!found) throw notFound("version", String(version));
    return found;
  }

  const read = async (hash: string, span: Span) => (span.length === 0 ? Readable.from([]) : contents.read(hash, span));

  function itemOf({ hash, size, updatedAt }: Top, path: string): BundleItem {
    async function* bytes(): AsyncGenerator<Buffer> {
      if (hash !== null) yield* await read(hash, { start: 0, length: size });
    }
    return { path, size: hash === null ? null : size, modifiedMs: updatedAt.getTime(), contents: bytes() };
  }

  return {
    put,
    read,
    stage: (path, upload, personId) => put(uploadScope(personId), path, upload),
    makeFolder: (scope, path) => locked((unit) => ensureFolder(unit, scope, joinPath(scope.root, readNewPath(path)))),
    move: (...places) => locked((unit) => move(unit, ...places)),
    moveIfAt: (row, scope, toPath) =>
      locked(async (unit) => {
        if ((await rowAt(unit.tx, row.storeId, row.path))?.id !== row.id) return;
        await move(unit, scope, relativeTo(scope.root, row.path), scope, toPath);
      }),
    contentOf: (id, version) => contentOf(db, id, version),

    async remove(scope, path, recursive) {
      await locked((unit) => remove(unit, scope, path, recursive));
      collectSoon();
    },

    async versions(id, { before, limit }) {
      await findFile(db, id);
      const rows = await db
        .select()
        .from(fileVersions)
        .where(and(eq(fileVersions.fileId, id), before === undefined ? undefined : lt(fileVersions.version, before)))
        .orderBy(desc(fileVersions.version))
        .limit(limit);
      return rows.map(({ fileId: _, createdAt, ...rest }) => ({ ...rest, createdAt: createdAt.toISOString() }));
    },

    restore: (id, version) =>
      locked(async (unit) => {
        const row = await findFile(unit.tx, id);
        const scope = scopeOf(row);
        return writeFile(unit, scope, relativeTo(scope.root, row.path), await contentOf(unit.tx, id, version));
      }),

    async *items(top, as, only) {
      yield itemOf(top, as);
      if (top.hash !== null) return;
      for await (const rows of walk(db, and(below(top.storeId, top.path), only))) {
        for (const row of rows) yield itemOf(row, joinPath(as, relativeTo(top.path, row.path)));
      }
    },

    async limits(scope) {
      const usedBytes = await bytesOf(db, eq(files.storeId, scope.storeId));
      return { maxFileBytes, quotaBytes: await quotaOf(db, scope), usedBytes };
    },
  };
}
