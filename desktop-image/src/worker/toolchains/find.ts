import { spawnSync } from "node:child_process";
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
const GIT_DEADLINE_MS = 5000;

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
  const foreign = notOwn(
    checkout,
    found.flatMap(([path]) => (toolchainFiles.has(path) ? [] : path)),
  );
  return Object.fromEntries(found.filter(([path]) => !foreign.includes(path)));
}

/** Those in a submodule, or that git ignores, as it does a downloaded dependency. None if git cannot tell. */
function notOwn(checkout: string, paths: string[]): string[] {
  if (paths.length === 0) return [];
  const plainly = ["--git-dir=.git", "--literal-pathspecs", "-c", "core.fsmonitor=false"];
  const list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...paths];
  const options = { cwd: checkout, encoding: "utf8", timeout: GIT_DEADLINE_MS } as const;
  const { status, stdout } = spawnSync("git", [...plainly, ...list], options);
  return status === 0 ? paths.filter((path) => !stdout.split("\0").includes(path)) : [];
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
