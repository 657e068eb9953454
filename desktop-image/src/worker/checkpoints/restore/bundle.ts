import { createWriteStream } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Content, SavedRepository } from "@deskhand/protocol/link";
import { raw } from "../../../shared/byte-strings.ts";
import { asLines } from "../common/paths.ts";
import type { Store } from "../common/store.ts";
import { bytesIn } from "./files.ts";

/** Writes a repository's unpushed commits and staged files as a git bundle, which any clone of it can fetch from. */
export async function writeBundle(store: Store, path: string, saved: SavedRepository, pack: Content): Promise<void> {
  const { head, refs, bases } = saved;
  const header = [
    "# v3 git bundle",
    `@object-format=${head?.length === 64 ? "sha256" : "sha1"}`,
    ...bases.map((base) => `-${base}`),
    ...refs.map(({ name, commit }) => `${commit} ${name}`),
    ...(head === null ? [] : [`${head} HEAD`]),
    "",
  ];
  await mkdir(raw(dirname(path)), { recursive: true });
  await writeFile(raw(path), raw(asLines(header)));
  await pipeline(bytesIn(store, pack), createWriteStream(raw(path), { flags: "a" }));
}
