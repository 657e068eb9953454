import type { Assignment, Manifest, SavedFile, SavedRepository } from "@deskhand/protocol/link";
import { bytesOf, statOf, textOf } from "../common/paths.ts";
import type { Store } from "../common/store.ts";
import { writeFiles } from "./files.ts";
import { catchUp, isOnDisk } from "./newer.ts";
import { restorePlan } from "./plan.ts";
import { restoreObjects, restoreState } from "./repository.ts";

export interface RestoreOptions {
  store: Store;
  assignment: Pick<Assignment, "repositories" | "branch" | "planFolder">;
  home: string;
  warn(text: string): void;
}

/** Inside a folder that is saved, so that what is set aside survives too. */
const ASIDE = "scratch/recovered";

/** Applies a checkpoint to fresh clones. */
export async function restoreManifest(manifest: Manifest, options: RestoreOptions): Promise<void> {
  const { store, assignment, warn } = options;
  const home = bytesOf(options.home);
  const aside: SavedFile[] = [];

  function setAside(path: string, files: SavedFile[], why: string): void {
    if (files.length === 0) return;
    aside.push(...files.map((file) => ({ ...file, path: `${ASIDE}/${path}/${file.path}` })));
    warn(`${why}, so the saved copies of ${files.length} file(s) are in ~/${ASIDE}/${textOf(path)}.`);
  }

  async function restoreRepository(original: SavedRepository): Promise<void> {
    const { path, name } = original;
    const root = `${home}/${path}`;
    const isAttached = assignment.repositories.some((one) => `${path}/`.startsWith(`repos/${bytesOf(one.name)}/`));
    if (!isAttached || (original.bases.length > 0 && !statOf(`${root}/.git`))) {
      warn(`~/${textOf(path)} can no longer be cloned, so commits that were never pushed from it are not restored.`);
      return setAside(path, original.files, `~/${textOf(path)} is gone`);
    }
    await restoreObjects(store, root, original);
    if (name === null || assignment.branch === null) return restoreState(store, root, original);

    const { saved, displaced, spareBranch } = await catchUp(root, original, bytesOf(assignment.branch));
    await restoreState(store, root, saved);
    const why = `The branch of ${name} has newer commits than the last checkpoint`;
    if (spareBranch !== null)
      warn(`${why}, so the saved commits that it lacks are on the local branch ${spareBranch}.`);
    const differing: SavedFile[] = [];
    for (const file of displaced) if (!(await isOnDisk(store, root, file))) differing.push(file);
    setAside(path, differing, why);
  }

  for (const saved of manifest.repositories) await restoreRepository(saved);
  if (manifest.plan && assignment.planFolder !== null) {
    const displaced = await restorePlan(store, `${home}/specs`, bytesOf(assignment.planFolder), manifest.plan);
    setAside("plan", displaced, "The plan was edited after the last checkpoint");
  }
  await writeFiles(store, home, manifest.files);
  await writeFiles(store, home, aside);
}
