import { setImmediate } from "node:timers/promises";
import { decodeText, encodingOf } from "@deskhand/protocol";
import { describeBytes } from "../../base/sizes.ts";
import { GitError } from "../../services/git/context/git.ts";
import type { Range } from "./diff.ts";
import { addsMarkers } from "./markers.ts";
import type { Objects } from "./objects.ts";
import { scanChecked } from "./scan-checked.ts";
import { contentsOf, earlierVersions, idsOf, sizesOf, type Versions, versionsBetween } from "./versions.ts";
import type { Checked } from "./warnings/checked.ts";
import { changedConfiguration, isConfiguration } from "./warnings/configuration.ts";
import { type Edit, type Finding, textOf, without } from "./warnings/edit.ts";
import { describeDamage } from "./warnings/encoding.ts";
import { languageOf } from "./warnings/languages.ts";
import { addedSecrets } from "./warnings/secrets.ts";
import { type Suites, suitesOf, weakenedTests } from "./warnings/tests.ts";

const MB = 1024 * 1024;
const LARGE_BYTES = 5 * MB;
/** How much of one diff is read. Both sides of a file count. */
const MAX_READ = { files: 2000, bytes: 24 * MB };
const NEVER_TEXT = /\.(png|jpe?g|gif|webp|avif|ico|pdf|woff2?|[ot]tf|mp[34]|webm|wav|zip|gz|jar|wasm)$/i;

/** What a range's diff gives cause to warn about. It takes a handful of git processes, however large the diff is. */
export async function scanRange(objects: Objects, { from, to }: Range, checked: Checked): Promise<Finding[]> {
  if (from === to) return [];
  const files = await versionsBetween(objects, from, to);
  const [{ edits, found }, nested] = await Promise.all([read(objects, files), nestedRepositories(objects, to, files)]);
  const suites: Suites[] = [];
  for (const edit of edits.filter(({ path, oldPath }) => isTelling(path) || isTelling(oldPath))) {
    suites.push(suitesOf(edit));
    found.push(...changedConfiguration(edit));
    // The server answers others in between.
    await setImmediate();
  }
  const marked = edits.filter(({ before, after }) => addsMarkers(before ?? "", after ?? ""));
  return [
    ...found,
    ...without(await scanChecked(objects, { from, to }, files, checked), found, ({ kind, path }) => `${kind} ${path}`),
    ...nested,
    ...marked.map(
      ({ path }): Finding => ({ kind: "conflict_markers", path, text: "Conflict markers were left in it." }),
    ),
    ...addedSecrets(edits),
    ...weakenedTests(suites),
  ];
}

/** Secrets and large files in any commit. Taking one out in a later commit leaves it in the branch's history. */
export async function scanHistory(objects: Objects, fork: string | null, head: string): Promise<Finding[]> {
  // Only the old sides that the task did not write itself are read. They show what was there already.
  const own = new Set<string | null>([null]);
  const files = (await earlierVersions(objects, fork, head)).toReversed().flatMap((file) => {
    const before = own.has(file.before) ? null : file.before;
    own.add(file.after);
    return (before ?? file.after) ? [{ ...file, before }] : [];
  });
  const { edits, found } = await read(objects, files);
  const secret = "An earlier commit holds what looks like a secret. If it is real, revoke it.";
  const large = "An earlier commit holds a very large version of it. A squash leaves that out.";
  const unread = "The earlier commits are too large to read whole, so a secret in them may have been missed.";
  return [
    ...addedSecrets(edits).map((finding) => ({ ...finding, text: secret })),
    ...found.filter(({ kind }) => kind === "unread").map((finding) => ({ ...finding, text: unread })),
    ...found.filter(({ kind }) => kind === "large_file").map((finding) => ({ ...finding, text: large })),
  ];
}

/** Reads as many of the files as the bounds allow. `found` is what their sizes and raw bytes show. */
async function read(objects: Objects, files: Versions[]): Promise<{ edits: Edit[]; found: Finding[] }> {
  const sizes = await sizesOf(objects, idsOf(files));
  const sizeOf = (id: string | null) => sizes.get(id) ?? 0;
  const found: Finding[] = [];
  const wanted: { file: Versions; bytes: number; rank: number }[] = [];
  for (const file of files) {
    const { path, oldPath, before, after } = file;
    const telling = isTelling(path) || (oldPath !== path && isTelling(oldPath));
    if (before === after && (path === oldPath || !telling)) continue;
    if (sizeOf(after) > LARGE_BYTES) {
      found.push({ kind: "large_file", path, text: `It is very large: ${describeBytes(sizeOf(after))}.` });
    } else if (!NEVER_TEXT.test(path) && (after !== null || sizeOf(before) <= LARGE_BYTES)) {
      // A flood of new files, such as installed packages, must not crowd out the edits to what was there.
      const rank = (before === null ? 2 : 0) + (telling ? 0 : 1);
      wanted.push({ file, bytes: sizeOf(before) + sizeOf(after), rank });
    }
  }

  const chosen: Versions[] = [];
  const unread: string[] = [];
  let room = MAX_READ.bytes;
  for (const { file, bytes } of wanted.sort((a, b) => a.rank - b.rank || a.bytes - b.bytes)) {
    if (chosen.length < MAX_READ.files && bytes <= room) {
      chosen.push(file);
      room -= bytes;
    } else unread.push(file.path);
  }
  if (unread[0] !== undefined) {
    const which = unread.length > 1 ? `This file and ${(unread.length - 1).toLocaleString("en")} more were` : "It was";
    found.push({ kind: "unread", path: unread[0], text: `${which} not read for warnings, as the diff is too large.` });
  }

  const contents = await contentsOf(objects, idsOf(chosen));
  const edits: Edit[] = [];
  for (const { path, oldPath, ...ids } of chosen) {
    const [before, after] = [contents.get(ids.before), contents.get(ids.after)];
    const damage = before && after && describeDamage(before, after);
    if (damage) found.push({ kind: "encoding", path, text: damage });
    edits.push({ path, oldPath, before: before ? readable(before) : null, after: after ? readable(after) : null });
  }
  return { edits, found };
}

const isTelling = (path: string) => languageOf(path) !== undefined || isConfiguration(path);

/** Binary by git's own rule, unless it is UTF-16, in which PowerShell saves a `.env`. */
function readable(bytes: Buffer): string {
  if (!bytes.subarray(0, 8000).includes(0)) return textOf(bytes);
  const encoding = encodingOf(bytes.subarray(0, 4));
  return encoding.startsWith("utf-16") ? decodeText(bytes, encoding) : "";
}

async function nestedRepositories(objects: Objects, commit: string, files: Versions[]): Promise<Finding[]> {
  const pointers = files.filter(({ pointer }) => pointer);
  if (pointers.length === 0) return [];
  const listing = await objects
    .run([
      "config",
      "-z",
      "--no-includes",
      "--blob",
      `${commit}:.gitmodules`,
      "--get-regexp",
      "^submodule\\..*\\.path$",
    ])
    .catch((error: unknown) => (error instanceof GitError && error.exitCode !== null ? "" : Promise.reject(error)));
  const declared = new Set(listing.split("\0").map((entry) => entry.slice(entry.indexOf("\n") + 1)));
  const text =
    "It is a nested repository, and not a declared submodule. A merge takes a pointer to its commit, and none of its files.";
  return pointers
    .filter(({ path }) => !declared.has(path))
    .map(({ path }) => ({ kind: "nested_repository", path, text }));
}
