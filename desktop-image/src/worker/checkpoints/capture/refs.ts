import { git, linesOf, stamp } from "../common/paths.ts";
import { walk } from "./walk.ts";

export type Refs = ReadonlyMap<string, string>;

/** Reads a repository's branches, stash and `origin`, asking git only when the files behind them have changed. */
export function createRefReader(root: string): (gitFolder: string) => Promise<Refs> {
  let last: { key: string; refs: Refs } | undefined;
  return async (gitFolder) => {
    const files = await walk(gitFolder, ["packed-refs", "refs/heads", "refs/remotes", "refs/stash", "reftable"]);
    const key = files.map(({ path, stat }) => `${path} ${stamp(stat ?? undefined)}`).join("\n");
    if (last?.key === key) return last.refs;
    const patterns = ["refs/heads", "refs/stash", "refs/remotes/origin"];
    const output = await git(root, [
      "--git-dir=.git",
      "for-each-ref",
      "--format=%(refname) %(objectname)",
      ...patterns,
    ]);
    last = { key, refs: new Map(linesOf(output).map((line) => line.split(" ") as [string, string])) };
    return last.refs;
  };
}
