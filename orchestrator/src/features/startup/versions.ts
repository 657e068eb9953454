import { decodeText, type StartupVersion } from "@deskhand/protocol";
import { readUpTo } from "@deskhand/protocol/link";
import type { Git } from "../../services/git/context/git.ts";

type Repository = { id: string };

const MAX_SCRIPT_BYTES = 500_000;
const HEADER_BYTES = 200;

/** Run in place of an oversized script, it fails where people look, and lets the sandbox start. */
const tooLarge = (path: string) =>
  `echo "${path} is over 500 kB, so it was not run. Move the bulk into the repository." >&2\nexit 1\n`;

/** Null when there is no such commit or file. It reads bytes, since an editor may have saved any encoding. */
export async function scriptAt(
  git: Git,
  { id }: Repository,
  path: string,
  commitOrRef: string,
): Promise<string | null> {
  const { stdout, done } = git.stream(git.mirrorPath(id), ["cat-file", "--batch", "--follow-symlinks"], {
    input: `${commitOrRef}:${path}\n`,
  });
  const { bytes: output, whole } = await readUpTo(stdout, MAX_SCRIPT_BYTES + HEADER_BYTES);
  if (!whole) return tooLarge(path);
  await done;
  const headerEnd = output.indexOf("\n");
  const isFile = /^[0-9a-f]+ blob \d+$/.test(output.toString("utf8", 0, headerEnd));
  return isFile ? decodeText(output.subarray(headerEnd + 1, -1)) : null;
}

/** The commits that changed the script, newest first. */
export async function changesOfScript(
  git: Git,
  { id }: Repository,
  path: string,
  head: string,
  limit: number,
): Promise<Omit<StartupVersion, "script">[]> {
  const format = "--format=%H%x00%an%x00%at%x00%s";
  const log = await git.run(git.mirrorPath(id), ["log", `--max-count=${limit}`, format, head, "--", path]);
  return log
    .split("\n")
    .filter(Boolean)
    .map((line) => {
      const [commit = "", author = "", seconds, subject = ""] = line.split("\0");
      return { commit, author, subject, at: new Date(Number(seconds) * 1000).toISOString() };
    });
}
