import { collect } from "../../services/git/core/run.ts";
import type { Objects } from "./objects.ts";

/** A file's two versions, as objects' ids. A side that is missing, or is no ordinary file, is null. */
export interface Versions {
  path: string;
  oldPath: string;
  before: string | null;
  after: string | null;
  /** Its new side is a pointer to another repository's commit. */
  pointer: boolean;
}

const RAW = ["-r", "-z", "--raw", "--no-abbrev", "--find-renames", "-l1000"];
const LIMITS = { timeoutMs: 60_000 };
const MAX_COMMITS = 100;

export const versionsBetween = async (objects: Objects, from: string, to: string): Promise<Versions[]> =>
  parse(await objects.run(["diff-tree", ...RAW, from, to], LIMITS));

/** What each of the newest commits of a range changed, apart from the last, whose files are the range's own. */
export async function earlierVersions(objects: Objects, fork: string | null, head: string): Promise<Versions[]> {
  const range = [head, ...(fork === null ? [] : [`^${fork}`])];
  const commits = await objects.run(["rev-list", "--no-merges", `--max-count=${MAX_COMMITS}`, ...range]);
  const input = commits.replace(`${head}\n`, "");
  if (input === "") return [];
  return parse(await objects.run(["diff-tree", "--stdin", "--root", "--no-commit-id", ...RAW], { ...LIMITS, input }));
}

/** Each entry is `:<modes> <ids> <status>` and a path, or two paths for a rename. */
function parse(listing: string): Versions[] {
  const fields = listing.split("\0");
  const all: Versions[] = [];
  for (let at = 0; fields[at]?.startsWith(":"); ) {
    const [oldMode, mode, before = "", after = "", status] = (fields[at++] ?? "").slice(1).split(" ");
    const oldPath = fields[at++] ?? "";
    all.push({
      oldPath,
      path: status?.startsWith("R") ? (fields[at++] ?? "") : oldPath,
      before: oldMode?.startsWith("100") ? before : null,
      after: mode?.startsWith("100") ? after : null,
      pointer: mode === "160000",
    });
  }
  return all;
}

export const idsOf = (files: Versions[]): string[] => [
  ...new Set(files.flatMap(({ before, after }) => [before, after]).filter((id) => id !== null)),
];

const asInput = (ids: string[]) => ({ ...LIMITS, input: `${ids.join("\n")}\n` });

export async function sizesOf(objects: Objects, ids: string[]): Promise<Map<string | null, number>> {
  if (ids.length === 0) return new Map();
  const sizes = (await objects.run(["cat-file", "--buffer", "--batch-check=%(objectsize)"], asInput(ids))).split("\n");
  return new Map(ids.map((id, index) => [id, Number(sizes[index])]));
}

/** The caller bounds their sizes. */
export async function contentsOf(objects: Objects, ids: string[]): Promise<Map<string | null, Buffer>> {
  if (ids.length === 0) return new Map();
  const all = await collect(objects.stream(["cat-file", "--buffer", "--batch=%(objectsize)"], asInput(ids)));
  let at = 0;
  return new Map(
    ids.map((id) => {
      const start = all.indexOf("\n", at) + 1;
      const end = start + Number(all.toString("latin1", at, start));
      at = end + 1;
      return [id, all.subarray(start, end)];
    }),
  );
}
