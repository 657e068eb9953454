import { randomUUID } from "node:crypto";
import { lstatSync, readFileSync, type Stats } from "node:fs";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { bytesOf, raw } from "../../shared/byte-strings.ts";
import type { Checkout } from "./checkout.ts";
import { patternFor } from "./project-files.ts";
import { eachCheckout } from "./submodules.ts";

// What came from the environment, and has not changed since, is nobody's work. Paths here have one byte to a character.

/** From the home folder: what an environment says of itself. */
export const ENVIRONMENT_FOLDER = ".deskhand/environment";
/** Its files outside the checkouts that a checkpoint would otherwise take, each ended by a NUL. */
export const INHERITED_LIST = `${ENVIRONMENT_FOLDER}/files`;
const UNPACKED = `${ENVIRONMENT_FOLDER}/unpacked`;

/** A file's times move in steps of up to this. */
const TICK_MS = 10;
/** A folder with more files than this is packages or a build's output, and is hidden whole. */
const CROWD = 100;
const MAX_PATTERNS = 2000;
const [BEGIN, END] = ["# Made by the project's environment\n", "# End of the environment's files\n"];
const BLOCK = new RegExp(`^${BEGIN}([^]*?)${END}`, "m");

export async function markUnpacked(home: string): Promise<void> {
  await sleep(TICK_MS);
  await writeFile(join(home, UNPACKED), "");
}

function statOf(folder: string, path: string): Stats | undefined {
  try {
    return lstatSync(raw(`${bytesOf(folder)}/${path}`));
  } catch {
    return undefined;
  }
}

/** No program can set a `ctime` back. Null on a volume that had no environment. */
function untouchedIn(home: string): ((stat: Stats | null | undefined) => boolean) | null {
  const unpacked = statOf(home, UNPACKED);
  return unpacked ? (stat) => !!stat && stat.ctimeMs < unpacked.ctimeMs : null;
}

/** Tells whether a file, by its path from the home folder, is as the environment left it. */
export function createInheritedTest(home: string): (file: { path: string; stat: Stats | null }) => boolean {
  const isUntouched = untouchedIn(home);
  if (!isUntouched || !statOf(home, INHERITED_LIST)) return () => false;
  // A file keeps its times when its folder is moved, so its path must be known too.
  const paths = new Set(readFileSync(join(home, INHERITED_LIST), "latin1").split("\0"));
  return ({ path, stat }) => paths.has(path) && isUntouched(stat);
}

/** Has git ignore what the environment left in a new checkout, so that it is not committed or taken for a change. */
export async function hideInherited(top: Checkout, home: string): Promise<void> {
  const isUntouched = untouchedIn(home);
  // A checkpoint brings back the list of the volume that it was made on.
  if (!isUntouched) return eachCheckout(top, (checkout) => editHidden(checkout, () => []));
  await eachCheckout(top, async (checkout) => {
    async function untracked(...flags: string[]): Promise<string[]> {
      const args = ["ls-files", "-z", "--others", "--exclude-per-directory=.gitignore", ...flags];
      return (await checkout.git(args, { encoding: "latin1" })).split("\0").filter((path) => /^[^\r\n]+$/.test(path));
    }
    const all = await untracked();
    // Git lists a repository inside this one as a folder.
    const isOld = (path: string) => isUntouched(statOf(checkout.folder, path.replace(/\/$/, "/.git/HEAD")));
    const hidden = new Set(all.filter(isOld));
    const folders = hidden.size > CROWD ? (await untracked("--directory")).filter((path) => path.endsWith("/")) : [];
    const crowds = folders.filter((folder) => {
      const inside = all.filter((path) => path.startsWith(folder));
      return inside.length > CROWD && inside.every((path) => hidden.has(path));
    });
    const rest = [...hidden].filter((path) => !crowds.some((folder) => path.startsWith(folder)));
    await editHidden(checkout, () => [...crowds, ...rest].slice(0, MAX_PATTERNS));
  });
}

/** A hidden file that has been written since is work like any other. */
export async function revealChanged(top: Checkout, home: string): Promise<void> {
  const isUntouched = untouchedIn(home);
  if (!isUntouched) return;
  await eachCheckout(top, (checkout) =>
    editHidden(checkout, (paths) =>
      paths.filter((path) => path.endsWith("/") || isUntouched(statOf(checkout.folder, path))),
    ),
  );
}

async function editHidden(checkout: Checkout, edit: (paths: string[]) => string[]): Promise<void> {
  const file = join(await checkout.gitFolder(), "info", "exclude");
  const text = await readFile(file, "latin1").catch(() => "");
  const patterns = BLOCK.exec(text)?.[1]?.split("\n").slice(0, -1) ?? [];
  const paths = edit(patterns.map((pattern) => pattern.slice(1).replace(/\\(.)/g, "$1")));
  const block = paths.length > 0 ? `${BEGIN}${paths.map((path) => `${patternFor(path)}\n`).join("")}${END}` : "";
  const edited = block + text.replace(BLOCK, "");
  if (edited === text) return;
  await mkdir(dirname(file), { recursive: true });
  // A `git add` that met it half-written would take the project's files.
  const draft = `${file}.${randomUUID()}`;
  await writeFile(draft, edited, "latin1");
  await rename(draft, file);
}
