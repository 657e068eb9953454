import type { Manifest, SavedFile, SavedRepository } from "@deskhand/protocol/link";
import type { Contents } from "../../services/checkpoints/contents.ts";
import { toSavedName } from "../changes/saved-names.ts";

/** Git's files that name the working branch. */
const NAMING = /^(config|rebase-(merge|apply)\/head-name|BISECT_START)$/;
const MAX_NAMING_BYTES = 1024 * 1024;

export interface HandOver {
  /** The two tasks' working branches. */
  from: string;
  to: string;
  /** Files of the plan that are newer than the checkpoint's. */
  plan: { name: string; text: string }[];
}

/** One task's checkpoint as another's: the same work, on a working branch that has never been pushed. */
export async function handOver(
  manifest: Manifest,
  { plan, ...names }: HandOver,
  contents: Contents,
): Promise<Manifest> {
  const [from, to] = [toSavedName(names.from), toSavedName(names.to)];

  async function renameIn(file: SavedFile): Promise<SavedFile> {
    if (file.kind !== "file" || !NAMING.test(file.path) || file.content.size > MAX_NAMING_BYTES) return file;
    const text = (await contents.read(file.content)).toString("latin1");
    const renamed = text.replaceAll(`${from}\n`, `${to}\n`).replaceAll(`"${from}"`, `"${to}"`);
    return { ...file, content: await contents.write(Buffer.from(renamed, "latin1")) };
  }

  async function rename(saved: SavedRepository): Promise<SavedRepository> {
    if (saved.name === null) return saved;
    return {
      ...saved,
      pushed: null,
      branch: saved.branch === from ? to : saved.branch,
      refs: saved.refs
        .filter(({ name }) => name !== `refs/heads/${to}`)
        .map((ref) => (ref.name === `refs/heads/${from}` ? { ...ref, name: `refs/heads/${to}` } : ref)),
      gitFiles: await Promise.all(saved.gitFiles.map(renameIn)),
    };
  }

  const files = (manifest.plan?.files ?? []).filter(({ path }) => !plan.some(({ name }) => name === path));
  for (const { name, text } of plan) {
    files.push({ kind: "file", path: name, mode: 0o644, content: await contents.write(Buffer.from(text)) });
  }
  return {
    ...manifest,
    repositories: await Promise.all(manifest.repositories.map(rename)),
    plan: { base: null, files },
  };
}
