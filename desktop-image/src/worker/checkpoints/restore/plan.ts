import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import type { Manifest, SavedFile } from "@deskhand/protocol/link";
import { raw, textOf } from "../../../shared/byte-strings.ts";
import { GitError } from "../../workspace/run-git.ts";
import { git, statOf } from "../common/paths.ts";
import type { Store } from "../common/store.ts";
import { bytesIn, writeFiles } from "./files.ts";

/**
 * Puts back what the agent had changed in the plan and not yet pushed. Where the branch's copy has changed since, as by
 * a person's edit, that one stays, and the saved file is returned.
 */
export async function restorePlan(
  store: Store,
  specs: string,
  folder: string,
  { base, files }: NonNullable<Manifest["plan"]>,
): Promise<SavedFile[]> {
  const root = `${specs}/${folder}`;
  const restored: SavedFile[] = [];
  const displaced: SavedFile[] = [];
  for (const file of files) {
    if (file.kind !== "file") {
      restored.push(file);
      continue;
    }
    const location = `${root}/${file.path}`;
    const ours = (await buffer(bytesIn(store, file.content))).toString("latin1");
    const theirs = statOf(location)?.isFile() ? await readFile(raw(location), "latin1") : null;
    if (ours === theirs) continue;
    const before = base === null ? null : await contentAt(specs, `${base}:${folder}/${file.path}`);
    if (ours !== before) (theirs === before || theirs === null ? restored : displaced).push(file);
  }
  await writeFiles(store, root, restored);
  return displaced;
}

async function contentAt(specs: string, object: string): Promise<string | null> {
  try {
    return await git(specs, ["cat-file", "blob", textOf(object)]);
  } catch (error) {
    if (error instanceof GitError && error.exitCode === 128) return null;
    throw error;
  }
}
