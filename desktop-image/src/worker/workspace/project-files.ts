import { appendFile, lstat, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import type { Assignment } from "@deskhand/protocol/link";
import type { Checkout, Notify } from "./checkout.ts";

/** A folder that takes the project's files. It has no checkout in a task with no repository. */
export interface FilesPlace {
  folder: string;
  checkout: Checkout | undefined;
}

/** Writes `files`, and removes those of `former` that are no longer wanted. Returns the paths written. */
export async function writeProjectFiles(
  place: FilesPlace,
  files: Assignment["files"],
  former: string[],
  notify: Notify,
): Promise<string[]> {
  const written: string[] = [];
  for (const file of files) {
    const path = posix.normalize(file.path);
    const obstacle = await obstacleTo(place, path);
    if (obstacle) {
      notify("warning", `The project's file ${JSON.stringify(file.path)} was not written: ${obstacle}.`);
      continue;
    }
    const target = join(place.folder, path);
    if (place.checkout) await exclude(place.folder, path);
    await mkdir(dirname(target), { recursive: true });
    // Removed first, so that a link in its place is replaced rather than followed.
    await rm(target, { force: true });
    await writeFile(target, file.content, { flag: "wx", mode: file.content.startsWith("#!") ? 0o755 : 0o644 });
    written.push(path);
    if (place.checkout && (await place.checkout.ask(["check-ignore", "--", `./${path}`])) === null) {
      notify(
        "warning",
        `A .gitignore in the repository un-ignores the project's file ${path}, so it could be committed.`,
      );
    }
  }
  for (const path of former) {
    if (!written.includes(path) && !(await obstacleTo(place, path)))
      await rm(join(place.folder, path), { force: true });
  }
  return written;
}

async function obstacleTo({ folder, checkout }: FilesPlace, path: string): Promise<string | null> {
  const parts = path.split("/");
  if (parts.some((part) => /^(\.{0,2}|\.git)$|\p{Cc}/iu.test(part) || Buffer.byteLength(part) > 255)) {
    return "its path must name a file inside the checkout";
  }
  const parents = parts.slice(0, -1).map((_, index) => parts.slice(0, index + 1).join("/"));
  for (const parent of parents) {
    const found = await lstat(join(folder, parent)).catch(() => null);
    if (found && !found.isDirectory())
      return `${parent} is a ${found.isSymbolicLink() ? "link" : "file"}, not a folder`;
    if (await lstat(join(folder, parent, ".git")).catch(() => null)) return `${parent} is another repository`;
  }
  if ((await lstat(join(folder, path)).catch(() => null))?.isDirectory()) return "a folder has that name";
  const tracked = await checkout?.git(["ls-files", "--", path], { env: { GIT_LITERAL_PATHSPECS: "1" } });
  return tracked ? "git tracks a file of that name, so its content would be committed" : null;
}

/** The line of an ignore file that names this path and no other. */
export const patternFor = (path: string): string => `/${path.replace(/[\\*?[ ]/g, "\\$&")}`;

async function exclude(folder: string, path: string): Promise<void> {
  const file = join(folder, ".git", "info", "exclude");
  const pattern = patternFor(path);
  const lines = (await readFile(file, "utf8").catch(() => "")).split("\n");
  if (lines.includes(pattern)) return;
  await mkdir(dirname(file), { recursive: true });
  await appendFile(file, `${lines.at(-1) ? "\n" : ""}${pattern}\n`);
}
