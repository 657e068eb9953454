import { readdirSync, type Stats } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { raw } from "../../../shared/byte-strings.ts";
import { GitError } from "../../workspace/run-git.ts";
import { git, hasCode, isGone, linesOf, statOf } from "../common/paths.ts";

/** A file, link or empty folder to save. With no `stat`, it cannot be read. */
export interface Found {
  root: string;
  path: string;
  stat: Stats | null;
}

const STATS_BETWEEN_PAUSES = 500;

/** The files and links among these paths. */
export async function findFiles(root: string, paths: Iterable<string>): Promise<Found[]> {
  const found: Found[] = [];
  for (const path of paths) {
    const stat = look(root, path);
    if (stat === undefined || (stat && !stat.isFile() && !stat.isSymbolicLink())) continue;
    if (found.push({ root, path, stat }) % STATS_BETWEEN_PAUSES === 0) await setImmediate();
  }
  return found;
}

/** All that is at or under these paths. Of a repository there, what it ignores is left out. */
export async function walk(root: string, paths: string[]): Promise<Found[]> {
  const found: Found[] = [];

  async function visit(path: string, isTop = false): Promise<void> {
    const stat = look(root, path);
    if (stat === undefined) return;
    if (!stat?.isDirectory()) {
      const isSpecial = stat && !stat.isFile() && !stat.isSymbolicLink();
      if (!isSpecial && found.push({ root, path, stat }) % STATS_BETWEEN_PAUSES === 0) await setImmediate();
      return;
    }
    const names = namesIn(`${root}/${path}`);
    if (names === null || (names.length === 0 && !isTop)) found.push({ root, path, stat: names && stat });
    if (names === null) return;
    if (!names.includes(".git")) {
      for (const name of names) await visit(`${path}/${name}`);
      return;
    }
    const kept = (await unignored(`${root}/${path}`)) ?? names.filter((name) => name !== ".git");
    for (const name of kept) await visit(`${path}/${name}`);
    await visitGitFolder(`${path}/.git`);
  }

  async function visitGitFolder(path: string): Promise<void> {
    // As a file, it points at something that will not be there after a restore.
    if (!look(root, path)?.isDirectory()) return;
    const names = (namesIn(`${root}/${path}`) ?? []).filter((name) => !name.endsWith(".lock"));
    // Objects come last, so that they include all that the refs name.
    names.sort((a, b) => Number(a === "objects") - Number(b === "objects"));
    for (const name of names) await visit(`${path}/${name}`);
  }

  for (const path of paths) await visit(path, true);
  return found;
}

/** What a repository's work tree holds and does not ignore, whatever the state of its `.git`. `scratch` stands in for that. */
export async function walkWorkTree(root: string, path: string, scratch: string): Promise<Found[]> {
  if (!look(root, path)?.isDirectory()) return walk(root, [path]);
  await git("/", ["init", "--quiet", "--bare", "--template=", scratch]);
  const exclude = statOf(`${root}/${path}/.git/info/exclude`) ? ["--exclude-from=.git/info/exclude"] : [];
  const names = await unignored(`${root}/${path}`, [`--git-dir=${scratch}`, "--work-tree=."], exclude);
  const kept = names ?? (namesIn(`${root}/${path}`) ?? []).filter((name) => name !== ".git");
  return walk(
    root,
    kept.map((name) => `${path}/${name}`),
  );
}

/** Null when the folder cannot be read. */
export function namesIn(folder: string): string[] | null {
  try {
    return readdirSync(raw(folder), "latin1").sort();
  } catch (error) {
    if (isGone(error)) return [];
    if (hasCode(error, "EACCES", "ENAMETOOLONG")) return null;
    throw error;
  }
}

function look(root: string, path: string): Stats | null | undefined {
  try {
    return statOf(`${root}/${path}`);
  } catch (error) {
    if (hasCode(error, "EACCES", "ELOOP")) return null;
    if (hasCode(error, "ENAMETOOLONG")) return undefined;
    throw error;
  }
}

/** Null when git cannot read the repository. */
async function unignored(root: string, place = ["--git-dir=.git"], more: string[] = []): Promise<string[] | null> {
  try {
    const listed = await git(root, [...place, "ls-files", "-z", "--cached", "--others", "--exclude-standard", ...more]);
    return [...new Set(linesOf(listed, "\0").map((path) => path.replace(/\/$/, "")))];
  } catch (error) {
    if (error instanceof GitError) return null;
    throw error;
  }
}
