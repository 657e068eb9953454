import { copyFile, mkdir, rm, utimes } from "node:fs/promises";
import { dirname } from "node:path";
import { raw } from "../../../shared/byte-strings.ts";
import { git, stamp, statOf } from "../common/paths.ts";
import { GITLINK, parseStatus, STATUS_ARGS, type Status } from "./status.ts";

/** What `git status` does not tell. */
interface Quiet {
  gitlinks: string[];
  /** Marked `assume-unchanged` or `skip-worktree`. */
  unwatched: string[];
}

/**
 * Reads a repository's status through a private copy of its index. Git may refresh the copy, which keeps later runs
 * quick, while the agent's own index is never locked or written.
 */
export function createStatusReader(root: string, copy: string): (gitFolder: string) => Promise<Status & Quiet> {
  const options = {
    env: { GIT_DIR: ".git", GIT_INDEX_FILE: copy, GIT_OPTIONAL_LOCKS: "1" },
    config: ["core.splitIndex=false", "core.untrackedCache=true", "status.showUntrackedFiles=all"],
  };
  let last: { stamp: string; quiet: Quiet } | undefined;

  return async (gitFolder) => {
    const index = statOf(`${gitFolder}/index`);
    const known = last?.stamp === stamp(index) && statOf(copy) ? last.quiet : undefined;
    if (!known) {
      last = undefined;
      await mkdir(dirname(copy), { recursive: true });
      await Promise.all([rm(copy, { force: true }), rm(`${copy}.lock`, { force: true })]);
      if (index) {
        await copyFile(raw(`${gitFolder}/index`), copy);
        // Git distrusts the entries that are no older than the index, so the copy must not look newer.
        await utimes(copy, index.atime, Math.floor(index.mtimeMs / 1000));
      }
    }
    const [output, quiet] = await Promise.all([
      git(root, STATUS_ARGS, options),
      known ?? git(root, ["ls-files", "-z", "--stage", "-v"], options).then(parseQuiet),
    ]);
    last = { stamp: stamp(index), quiet };
    return { ...parseStatus(output), ...quiet };
  };
}

/** Each entry is `<tag> <mode> <id> <stage>\t<path>`. */
function parseQuiet(output: string): Quiet {
  const pathsOf = (start: string) =>
    Array.from(`\0${output}`.matchAll(new RegExp(`\0${start} [^\t]+\t([^\0]+)`, "g")), ([, path = ""]) => path);
  return { gitlinks: pathsOf(`. ${GITLINK}`), unwatched: pathsOf("[hsS] 1[02]0\\d{3}") };
}
