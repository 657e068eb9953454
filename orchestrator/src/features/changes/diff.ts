import type { ChangedFile, changeApi, ResponseOf } from "@deskhand/protocol";
import type { GitStream, StreamOptions } from "../../services/git/context/git.ts";
import type { Objects } from "./objects.ts";

export interface Range {
  from: string;
  to: string;
}

export type Patch = ResponseOf<typeof changeApi.patches>[number];

type Entry = Pick<ChangedFile, "path" | "oldPath"> & { letter: string };

const DIFF = ["diff-tree", "-r", "--find-renames", "-l1000", "--no-ext-diff", "--no-textconv"];
/** A larger file counts as binary. */
const OPTIONS = { config: [["core.bigFileThreshold", "16m"]], timeoutMs: 120_000 } satisfies StreamOptions;
const STATUSES: Record<string, ChangedFile["status"]> = { A: "added", D: "deleted", R: "renamed" };

const MB = 1024 * 1024;
const PATCH_BYTES = { each: 4 * MB, together: 16 * MB, eachAfterThat: MB / 16 };

/** `committed` is the commit beyond which a change is marked as uncommitted. */
export async function listFiles(objects: Objects, { from, to }: Range, committed: string): Promise<ChangedFile[]> {
  if (from === to) return [];
  const [listing, loose] = await Promise.all([
    objects.run([...DIFF, "-z", "--raw", "--numstat", from, to], OPTIONS),
    committed === to ? "" : objects.run(["diff-tree", "-r", "-z", "--name-only", committed, to]),
  ]);
  const uncommitted = new Set(loose.split("\0"));
  const fields = listing.split("\0");
  const { entries, end } = parseRaw(fields);
  let at = end;
  return entries.map(({ letter, path, oldPath }) => {
    const [additions, deletions] = (fields[at] ?? "").split("\t");
    at += oldPath === null ? 1 : 3;
    return {
      path,
      oldPath,
      status: STATUSES[letter] ?? "modified",
      binary: additions === "-",
      uncommitted: uncommitted.has(path) || (oldPath !== null && uncommitted.has(oldPath)),
      additions: Number(additions) || 0,
      deletions: Number(deletions) || 0,
    };
  });
}

/** Each entry is `:<modes> <ids> <status>` and a path, or two paths for a rename. */
function parseRaw(fields: string[]): { entries: Entry[]; end: number } {
  const entries: Entry[] = [];
  let at = 0;
  while (fields[at]?.startsWith(":")) {
    const letter = fields[at++]?.split(" ")[4]?.[0] ?? "M";
    const oldPath = letter === "R" ? (fields[at++] ?? "") : null;
    entries.push({ letter, oldPath, path: fields[at++] ?? "" });
  }
  return { entries, end: at };
}

export function streamDiff(objects: Objects, { from, to }: Range, folder: string): GitStream {
  return objects.stream(
    [...DIFF, "--patch", `--src-prefix=a/${folder}`, `--dst-prefix=b/${folder}`, from, to],
    OPTIONS,
  );
}

/** The patches of some files, in their order, from one run of git however many they are. */
export async function readPatches(
  objects: Objects,
  { from, to }: Range,
  files: Pick<ChangedFile, "path" | "oldPath">[],
  signal?: AbortSignal,
): Promise<Patch[]> {
  const paths = files.flatMap(({ path, oldPath }) => [path, oldPath ?? path]).filter(isGitPath);
  const found = new Map<string, Omit<Patch, "path">>();
  if (paths.length > 0) {
    const select = [from, to, "--", ...new Set(paths.map(pathspec))];
    const { entries } = parseRaw((await objects.run([...DIFF, "-z", "--raw", ...select], OPTIONS)).split("\0"));
    const sections = await readSections(objects.stream([...DIFF, "--patch", ...select], { ...OPTIONS, signal }));
    for (const { letter, path, oldPath } of entries) {
      // Git shows a file that became a link as a deletion and then an addition.
      const own = sections.splice(0, letter === "T" ? 2 : 1);
      const patch = { patch: own.map(({ text }) => text).join(""), truncated: own.some(({ truncated }) => truncated) };
      found.set(path, patch);
      if (oldPath !== null && !found.has(oldPath)) found.set(oldPath, patch);
    }
  }
  return files.map(({ path }) => ({ path, ...(found.get(path) ?? { patch: "", truncated: false }) }));
}

const isGitPath = (path: string) => path.length <= 4096 && !/\0|(^|\/)\.{0,2}(\/|$)/.test(path);

/** A byte that is not UTF-8 reached the page as U+FFFD, and can only be matched by a wildcard. */
function pathspec(path: string): string {
  if (!path.includes("\uFFFD")) return `:(literal)${path}`;
  return `:(glob)${path.replace(/[\\*?[]/g, "\\$&").replace(/\uFFFD+/g, "*")}`;
}

const SECTION = "\ndiff --git ";

/** Splits a diff by file, and cuts a long one at the end of a line. */
async function readSections({ stdout, done }: GitStream): Promise<{ text: string; truncated: boolean }[]> {
  const sections: { bytes: string; truncated: boolean }[] = [];
  let total = 0;
  const append = (bytes: string) => {
    const section = sections.at(-1);
    if (!section || section.truncated) return;
    const limit = total < PATCH_BYTES.together ? PATCH_BYTES.each : PATCH_BYTES.eachAfterThat;
    const room = Math.max(0, limit - section.bytes.length);
    section.truncated = bytes.length > room;
    section.bytes += bytes.slice(0, room);
    total += Math.min(room, bytes.length);
  };

  let held = "\n";
  for await (const piece of stdout.setEncoding("latin1")) {
    held += piece;
    for (let at = held.indexOf(SECTION); at >= 0; at = held.indexOf(SECTION)) {
      append(held.slice(0, at + 1));
      sections.push({ bytes: "", truncated: false });
      held = held.slice(at + 1);
    }
    // The next section's mark may be only partly here.
    append(held.slice(0, -SECTION.length));
    held = held.slice(-SECTION.length);
  }
  append(held);
  await done;
  return sections.map(({ bytes, truncated }) => ({
    text: Buffer.from(truncated ? bytes.slice(0, bytes.lastIndexOf("\n") + 1) : bytes, "latin1").toString(),
    truncated,
  }));
}
