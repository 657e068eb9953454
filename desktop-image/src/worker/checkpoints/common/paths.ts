import { lstatSync, type Stats } from "node:fs";
import { Writable } from "node:stream";
import { raw, textOf } from "../../../shared/byte-strings.ts";
import { type GitOptions, runGit } from "../../workspace/run-git.ts";

// A file's name need not be UTF-8. So every path in this folder is a string of bytes, one to a character,
// and turns back into a buffer or into text only on its way out.

export const isWithin = (path: string, folder: string): boolean => `${path}/`.startsWith(`${folder}/`);

export const hasCode = (error: unknown, ...codes: string[]): boolean =>
  error instanceof Error && "code" in error && codes.includes(String(error.code));

export const isGone = (error: unknown): boolean => hasCode(error, "ENOENT", "ENOTDIR");

/** Synchronous, because that is many times faster than the thread pool for thousands of files. */
export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(raw(path), { throwIfNoEntry: false });
  } catch (error) {
    if (isGone(error)) return undefined;
    throw error;
  }
}

/** Differs once a file has changed. */
export const stamp = (stat: Stats | undefined): string =>
  stat ? `${stat.ino}:${stat.size}:${stat.mtimeMs}:${stat.ctimeMs}` : "";

/** `runGit`, with its folder, input and output as bytes. */
export async function git(
  folder: string,
  args: string[],
  { input, ...options }: Omit<GitOptions, "input" | "output"> & { input?: string } = {},
): Promise<string> {
  const pieces: Buffer[] = [];
  const output = new Writable({
    write(piece: Buffer, _encoding, done) {
      pieces.push(piece);
      done();
    },
  });
  await runGit(textOf(folder), args, { ...options, input: raw(input ?? ""), output });
  return Buffer.concat(pieces).toString("latin1");
}

export const linesOf = (output: string, end = "\n"): string[] => output.split(end).filter(Boolean);
export const asLines = (lines: string[], end = "\n"): string => lines.map((line) => line + end).join("");

/** Git's own folder, which for a submodule is elsewhere. */
export async function gitFolderOf(root: string): Promise<string> {
  if (statOf(`${root}/.git`)?.isDirectory()) return `${root}/.git`;
  return (await git(root, ["--git-dir=.git", "rev-parse", "--absolute-git-dir"])).slice(0, -1);
}

/** Those of the objects that the repository has, with their types. */
export async function typesOf(root: string, ids: string[]): Promise<Map<string, string>> {
  if (ids.length === 0) return new Map();
  const output = await git(root, ["cat-file", "--batch-check=%(objectname) %(objecttype)"], { input: asLines(ids) });
  const found = linesOf(output).map((line) => line.split(" ") as [string, string]);
  return new Map(found.filter(([, type]) => type !== "missing"));
}
