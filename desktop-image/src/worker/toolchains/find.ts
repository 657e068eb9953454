import { closeSync, type Dirent, openSync, readdirSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import {
  MAX_TOOLCHAIN_FILE_BYTES,
  type RepositoryFiles,
  speaksForProject,
  toolchainFiles,
} from "@deskhand/protocol/toolchains";

const MAX_FOLDERS = 1000;
const MAX_FILES = 300;

/** The files of a checkout that can name a toolchain, from the top down. A walk of this size is quickest in one go. */
export function findToolchainFiles(checkout: string): RepositoryFiles {
  const found: [string, string][] = [];
  const folders: string[][] = [[]];
  for (const folder of folders) {
    const entries = entriesOf(join(checkout, ...folder));
    const names = new Set(entries.map(({ name }) => name));
    for (const name of toolchainFiles.keys()) {
      if (found.length >= MAX_FILES || !names.has(name.split("/")[0] ?? "")) continue;
      const text = readStart(join(checkout, ...folder, name));
      if (text !== undefined) found.push([join(...folder, name), text]);
    }
    const below = entries.filter((entry) => entry.isDirectory()).map(({ name }) => [...folder, name]);
    folders.push(...below.filter(speaksForProject).slice(0, MAX_FOLDERS - folders.length));
  }
  return Object.fromEntries(found);
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function readStart(path: string): string | undefined {
  try {
    const file = statSync(path);
    if (!file.isFile()) return undefined;
    const buffer = Buffer.alloc(Math.min(file.size, MAX_TOOLCHAIN_FILE_BYTES));
    const descriptor = openSync(path, "r");
    try {
      return buffer.toString("utf8", 0, readSync(descriptor, buffer));
    } finally {
      closeSync(descriptor);
    }
  } catch {
    return undefined;
  }
}
