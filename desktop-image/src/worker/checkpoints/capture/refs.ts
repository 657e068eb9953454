import { readFileSync } from "node:fs";
import { raw } from "../../../shared/byte-strings.ts";
import { CLONED_REFS } from "../../workspace/damage.ts";
import { git, linesOf, stamp, statOf } from "../common/paths.ts";
import { walk } from "./walk.ts";

export type Refs = ReadonlyMap<string, string>;

const SAVED = ["refs/heads", "refs/stash", "refs/tags", "refs/notes"];

/**
 * Reads a repository's branches, stash, tags, notes and `origin`, asking git only when the files behind them have
 * changed. Of a clone, it leaves out the tags that came with it: there may be thousands, and the next clone has them.
 */
export function createRefReader(root: string, isCloned = true): (gitFolder: string) => Promise<Refs> {
  let last: { key: string; refs: Refs } | undefined;
  return async (gitFolder) => {
    const files = await walk(gitFolder, ["packed-refs", ...SAVED, "refs/remotes", "reftable"]);
    const key = files.map(({ path, stat }) => `${path} ${stamp(stat ?? undefined)}`).join("\n");
    if (last?.key === key) return last.refs;
    const format = "--format=%(objectname) %(refname)";
    const output = await git(root, ["--git-dir=.git", "for-each-ref", format, ...SAVED, "refs/remotes/origin"]);
    const cloned = new Set(isCloned ? clonedTags(gitFolder) : []);
    const lines = linesOf(output).filter((line) => !cloned.has(line));
    last = { key, refs: new Map(lines.map((line) => line.split(" ").reverse() as [string, string])) };
    return last.refs;
  };
}

/** A volume of release 0.1.0 has no copy. Its packed tags are the clone's, since git writes a new one as a file. */
function clonedTags(gitFolder: string): string[] {
  const list = [CLONED_REFS, "packed-refs"].map((name) => `${gitFolder}/${name}`).find(statOf);
  return list ? linesOf(readFileSync(raw(list), "latin1")).filter((line) => line.includes(" refs/tags/")) : [];
}
