import { existsSync } from "node:fs";
import { appendFile, mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Assignment } from "@deskhand/protocol/link";
import * as z from "zod";

const State = z.object({
  /** The upstream address of each checkout, by its folder. */
  sources: z.record(z.string(), z.string()),
  files: z.array(z.string()),
});

/** What has been set up on a home volume. */
export type VolumeState = z.infer<typeof State>;

const own = (home: string, name = "") => join(home, ".deskhand", name);

/** Null on a volume that was never completed. A damaged record is not taken for that: the checkouts may hold work. */
export async function readState(home: string): Promise<VolumeState | null> {
  try {
    return State.parse(JSON.parse(await readFile(own(home, "workspace.json"), "utf8")));
  } catch (error) {
    return error instanceof Error && "code" in error && error.code === "ENOENT" ? null : { sources: {}, files: [] };
  }
}

export async function writeState(home: string, state: VolumeState): Promise<void> {
  await writeFile(own(home, "workspace.partial"), JSON.stringify(state), { flush: true });
  await rename(own(home, "workspace.partial"), own(home, "workspace.json"));
  await rm(own(home, "preparing"), { force: true });
}

/** From the home folder. While it is there, the checkouts are clean ones of the base branches, and no task's. */
export const GROUND_RECORD = ".deskhand/ground.json";

export async function readGround(home: string): Promise<VolumeState | null> {
  const text = await readFile(join(home, GROUND_RECORD), "utf8").catch(() => null);
  return text === null ? null : State.parse(JSON.parse(text));
}

export const forgetGround = (home: string): Promise<void> => rm(join(home, GROUND_RECORD), { force: true });

export async function writeGround(home: string, state: VolumeState): Promise<void> {
  await writeFile(join(home, GROUND_RECORD), JSON.stringify(state), { flush: true });
  await rm(own(home, "preparing"), { force: true });
}

/** Until the volume is complete, this says that the checkouts are half-made and hold nothing to keep. */
export const markBegun = (home: string): Promise<void> => writeFile(own(home, "preparing"), "");

export const wasBegun = (home: string): boolean => existsSync(own(home, "preparing"));

/** Kept in a file of its own, so that what the agent or a startup script sets with `--global` stays and wins. */
export async function configureGit(
  home: string,
  { author, trailers = [] }: Pick<Assignment, "author" | "trailers">,
  gitUrl: string,
): Promise<void> {
  const quoted = (text: string) => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", " ")}"`;
  const settings = [
    `[user]\nname = ${quoted(author.name)}\nemail = ${quoted(author.email)}`,
    ...trailers.map((trailer) => `[deskhand]\ntrailer = ${quoted(trailer)}`),
    "[init]\ndefaultBranch = main",
    "[pull]\nrebase = false",
    "[push]\ndefault = current",
    `[http ${quoted(gitUrl)}]\nproxy =`,
    // The orchestrator is silent while it fetches a large file from upstream.
    "[lfs]\nlocksverify = false\nactivitytimeout = 3600",
  ];
  await mkdir(own(home), { recursive: true });
  await writeFile(own(home, "gitconfig"), `${settings.join("\n")}\n`);
  const include = "[include]\n\tpath = .deskhand/gitconfig\n";
  const file = join(home, ".gitconfig");
  if (!(await readFile(file, "utf8").catch(() => "")).includes(include)) await appendFile(file, `\n${include}`);
}

/** No git is running when a sandbox starts, so every lock is stale. */
export async function clearLocks(folder: string): Promise<void> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  await Promise.all(
    entries.map((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return /^(objects|lfs|logs|hooks)$/.test(entry.name) ? undefined : clearLocks(path);
      return entry.name.endsWith(".lock") ? rm(path, { force: true }) : undefined;
    }),
  );
}
