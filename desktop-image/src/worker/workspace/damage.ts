import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

/** In git's folder, the refs that came with the clone, as in `packed-refs`. It tells Deskhand's clone, and its tags, from the agent's. */
export const CLONED_REFS = "deskhand-cloned-refs";

/** What has become of a checkout that is no longer the repository that was cloned, to follow its name. Null if it is. */
export function damageOf(folder: string): string | null {
  const inGit = (name: string) => join(folder, ".git", name);
  if (!existsSync(folder)) return "was deleted";
  if (existsSync(inGit("")) && statSync(inGit("")).isFile()) return null;
  if (!["HEAD", "objects", "refs"].every((name) => existsSync(inGit(name)))) return "has lost its .git folder";
  if (existsSync(inGit(CLONED_REFS)) || !existsSync(inGit("config"))) return null;
  return readFileSync(inGit("config"), "latin1").includes('[remote "origin"]') ? null : "was made a new repository";
}
