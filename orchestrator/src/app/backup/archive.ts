import { createReadStream, createWriteStream } from "node:fs";
import { lstat, mkdir, readdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import { allOf } from "@deskhand/protocol/link";
import tar from "tar-stream";
import * as z from "zod";

/** A backup is a gzipped tar of these. Gzip's checksum is what shows damage. */
export const layout = { manifest: "backup.json", database: "database.dump", files: "home" };

export const FORMAT = 1;

export const Manifest = z.object({
  format: z.int(),
  createdAt: z.string(),
  home: z.string().describe("The data folder that it was taken from"),
});
export type Manifest = z.infer<typeof Manifest>;

export async function readManifest(folder: string): Promise<Manifest> {
  return Manifest.parse(JSON.parse(await readFile(join(folder, layout.manifest), "utf8")));
}

/** Writes a folder that has the layout to a new file that only its owner can read. */
export async function pack(folder: string, file: string): Promise<void> {
  const archive = tar.pack();
  const add = async (name: string): Promise<void> => {
    const path = join(folder, name);
    const found = await lstat(path);
    const header = { name, mode: found.mode & 0o777, mtime: found.mtime };
    if (found.isDirectory()) {
      archive.entry({ ...header, type: "directory" });
      for (const child of await readdir(path)) await add(`${name}/${child}`);
    } else if (found.size === 0) archive.entry(header, "");
    else {
      // A log can grow while it is read.
      await pipeline(createReadStream(path, { end: found.size - 1 }), archive.entry({ ...header, size: found.size }));
    }
  };
  const fill = async () => {
    for (const name of Object.values(layout)) await add(name);
    archive.finalize();
  };
  const source = Readable.from(archive, { objectMode: false });
  fill().catch((error) => source.destroy(error));
  // Most of it is git's packs, which do not shrink.
  await pipeline(source, createGzip({ level: 1 }), createWriteStream(file, { flags: "wx", mode: 0o600, flush: true }));
}

/** Takes only plain files and folders within the layout, so that no archive can write outside `folder`. */
export async function unpack(file: string, folder: string): Promise<void> {
  const archive = tar.extract();
  const take = async () => {
    for await (const entry of archive) {
      const { name, type, mode } = entry.header;
      const parts = name.split("/");
      const inside = Object.values(layout).includes(parts[0] ?? "") && !parts.includes("..");
      if (!inside || (type !== "file" && type !== "directory")) throw new Error(`it holds ${JSON.stringify(name)}`);
      const path = join(folder, name);
      await mkdir(type === "directory" ? path : dirname(path), { recursive: true });
      if (type === "directory") entry.resume();
      else await pipeline(entry, createWriteStream(path, { flags: "wx", mode: (mode & 0o777) | 0o400, flush: true }));
    }
  };
  await allOf([take(), pipeline(createReadStream(file), createGunzip(), archive)]);
}
