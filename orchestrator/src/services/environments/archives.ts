import { createReadStream, createWriteStream } from "node:fs";
import { mkdir, readdir, rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { crc32 } from "node:zlib";
import { codeOf, UserError } from "../../base/errors.ts";
import { newId } from "../../base/ids.ts";
import { freeMb } from "../../base/installation/disk.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { describeBytes } from "../../base/sizes.ts";
import type { Archive } from "./tables.ts";

/** Environments' bytes, which the server never unpacks. Any file may be missing or damaged at any time. */
export interface Archives {
  /** Stores all of `source`, and has `keep` record it. If either fails, nothing is left. */
  receive(source: AsyncIterable<Buffer>, keep: (archive: Archive) => Promise<void>): Promise<void>;
  /** Throws `Damaged` in place of its last chunk, so that no reader gets the whole of a bad one. */
  read(archive: Archive): AsyncGenerator<Buffer>;
  isThere(archive: Archive): Promise<boolean>;
  /** A read that has begun goes on to its end. */
  remove(id: string): Promise<void>;
  /** Removes every file that is neither among those named nor arriving. */
  keepOnly(named: () => Promise<string[]>): Promise<void>;
  /** Why no archive may be stored now, or null. */
  noSpace(): Promise<string | null>;
}

export class Damaged extends Error {}

const MB = 2 ** 20;
const LOOK_EVERY_BYTES = 16 * MB;
const DRAFT = ".new";

export function createArchives({
  home,
  minFreeMb,
  environmentsMb,
}: Pick<Settings, "home" | "minFreeMb" | "environmentsMb">): Archives {
  const folder = join(home, "environments");
  const pathOf = (id: string) => join(folder, id);
  const remove = (id: string) => rm(pathOf(id), { force: true });
  const arriving = new Set<string>();
  const short = `The server's disk has too little free space: ${minFreeMb} MB are kept for tasks. Free some, and build again.`;
  const tooLarge = `The environment is over ${describeBytes(environmentsMb * MB)}. Have the script leave less behind, or raise DESKHAND_ENVIRONMENTS_MB.`;

  async function* measure(source: AsyncIterable<Buffer>, archive: Archive): AsyncGenerator<Buffer> {
    let room = 0;
    for await (const chunk of source) {
      archive.bytes += chunk.length;
      archive.checksum = crc32(chunk, archive.checksum);
      if (archive.bytes > environmentsMb * MB) throw new UserError("too_large", tooLarge);
      if (room < chunk.length) room = Math.min(LOOK_EVERY_BYTES, ((await freeMb(home)) - minFreeMb) * MB);
      if (room <= 0) throw new UserError("no_space", short);
      room -= chunk.length;
      yield chunk;
    }
    if (archive.bytes === 0) throw new Error("The archive is empty");
  }

  return {
    remove,
    noSpace: async () => ((await freeMb(home)) < minFreeMb ? short : null),
    isThere: ({ id, bytes }) =>
      stat(pathOf(id)).then(
        ({ size }) => size === bytes,
        () => false,
      ),

    async receive(source, keep) {
      const archive = { id: newId(), bytes: 0, checksum: 0 };
      const draft = pathOf(archive.id + DRAFT);
      arriving.add(archive.id);
      try {
        await mkdir(folder, { recursive: true, mode: 0o700 });
        await pipeline(measure(source, archive), createWriteStream(draft, { highWaterMark: MB }));
        await rename(draft, pathOf(archive.id));
        await keep(archive);
      } catch (error) {
        await Promise.allSettled([remove(archive.id + DRAFT), remove(archive.id)]);
        throw codeOf(error) === "ENOSPC" ? new UserError("no_space", short) : error;
      } finally {
        arriving.delete(archive.id);
      }
    },

    async *read({ id, bytes, checksum }) {
      let [seen, sum] = [0, 0];
      let held: Buffer | undefined;
      try {
        for await (const chunk of createReadStream(pathOf(id), { highWaterMark: MB })) {
          if (held) yield held;
          held = chunk as Buffer;
          seen += held.length;
          sum = crc32(held, sum);
        }
      } catch (error) {
        throw ["ENOENT", "EIO"].includes(codeOf(error) ?? "") ? new Damaged("The archive cannot be read") : error;
      }
      if (!held || seen !== bytes || sum !== checksum) throw new Damaged("The archive is not as it was stored");
      yield held;
    },

    async keepOnly(named) {
      const names = await readdir(folder).catch(() => []);
      // In this order, since an archive is recorded before it ceases to be arriving.
      const kept = new Set([...arriving, ...(await named())]);
      for (const name of names) if (!kept.has(name.replace(DRAFT, ""))) await remove(name);
    },
  };
}
