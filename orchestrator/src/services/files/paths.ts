import { MAX_NAME_BYTES, MAX_PATH_BYTES, MAX_PATH_DEPTH } from "@deskhand/protocol";
import { UserError } from "../../base/errors.ts";

export const joinPath = (...parts: string[]): string => parts.filter(Boolean).join("/");
export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));
export const isBelow = (path: string, folder: string): boolean => path.startsWith(`${folder}/`);
/** `path` is the folder itself, or below it. */
export const relativeTo = (folder: string, path: string): string => (folder ? path.slice(folder.length + 1) : path);
export const quoted = (path: string): string => JSON.stringify(path.length > 200 ? `${path.slice(0, 200)}…` : path);

/** Drops empty steps and `.`, and changes no name: not its case, its spaces or its Unicode form. */
export function readPath(given: string): string {
  const names = given.split("/").filter((name) => name !== "" && name !== ".");
  if (names.includes("..")) {
    throw new UserError("bad_path", `${quoted(given)} leaves its folder. Write the path without "..".`);
  }
  if (/[\0\p{Cs}]/u.test(given)) throw new UserError("bad_path", "A name cannot hold a NUL or a broken character.");
  return names.join("/");
}

/** For a path that is to be written. The limits are such that a sandbox's file system can hold whatever passes. */
export function readNewPath(given: string): string {
  const path = readPath(given);
  if (path === "") throw new UserError("bad_path", "Give it a name.");
  const names = path.split("/");
  const long = names.find((name) => Buffer.byteLength(name) > MAX_NAME_BYTES);
  if (long) throw new UserError("name_too_long", `${quoted(long)} is longer than ${MAX_NAME_BYTES} bytes. Shorten it.`);
  checkExtent(names.length, Buffer.byteLength(path));
  return path;
}

export function checkExtent(depth: number, bytes: number): void {
  if (depth > MAX_PATH_DEPTH) {
    throw new UserError("path_too_deep", `A path has at most ${MAX_PATH_DEPTH} levels, and this would have ${depth}.`);
  }
  if (bytes > MAX_PATH_BYTES) {
    throw new UserError("path_too_long", `A path has at most ${MAX_PATH_BYTES} bytes, and this would have ${bytes}.`);
  }
}

/** `a/report.pdf` and 2 give `a/report (2).pdf`, shortened if the name would be too long. */
export function numbered(path: string, number: number): string {
  const [, stem = "", extension = ""] = /^(.+?)((?:\.tar)?\.\w{1,10})?$/s.exec(nameOf(path)) ?? [];
  const ending = ` (${number})${extension}`;
  const letters = [...stem];
  while (Buffer.byteLength(letters.join("") + ending) > MAX_NAME_BYTES) letters.pop();
  return joinPath(parentOf(path), letters.join("") + ending);
}
