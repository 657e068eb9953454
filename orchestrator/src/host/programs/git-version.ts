import { UserError } from "../../base/errors.ts";
import { run } from "./command.ts";

/** Merges are made with `git merge-tree --write-tree`, which came in this version. */
const OLDEST = "2.38";

export const isRecentGit = (version: string): boolean => version.localeCompare(OLDEST, "en", { numeric: true }) >= 0;

/** The version of the git that the server will run. Throws, with the remedy, unless it will do. */
export async function requireGit(): Promise<string> {
  const printed = await run(["git", "--version"]).catch(() => {
    throw new UserError("git_missing", `git is not installed. Install git ${OLDEST} or later.`);
  });
  const version = /\d+(\.\d+)+/.exec(printed)?.[0] ?? printed.trim();
  if (isRecentGit(version)) return version;
  throw new UserError(
    "git_too_old",
    `git ${version} cannot make Deskhand's merges. Install git ${OLDEST} or later: on Ubuntu 22.04, from the git maintainers' archive (\`sudo add-apt-repository ppa:git-core/ppa\`).`,
  );
}
