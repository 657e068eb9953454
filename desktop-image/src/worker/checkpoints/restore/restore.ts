import type { Assignment, Manifest, SavedFile, SavedRepository } from "@deskhand/protocol/link";
import { bytesOf, textOf } from "../../../shared/byte-strings.ts";
import type { Part } from "../../workspace/mend.ts";
import { isWithin } from "../common/paths.ts";
import type { Store } from "../common/store.ts";
import { writeBundle } from "./bundle.ts";
import { writeFiles } from "./files.ts";
import { catchUp, isOnDisk } from "./newer.ts";
import { restorePlan } from "./plan.ts";
import { restoreObjects, restoreState } from "./repository.ts";

export interface RestoreOptions {
  store: Store;
  assignment: Pick<Assignment, "repositories" | "branch" | "planFolder">;
  home: string;
  /** Everything, in place, unless this is given. */
  part?: Part;
  warn(text: string): void;
}

/** Inside a folder that is saved, so that what is set aside survives too. */
const ASIDE = "scratch/recovered";

/** Applies a checkpoint to fresh clones. */
export async function restoreManifest(manifest: Manifest, options: RestoreOptions): Promise<void> {
  const { store, assignment, warn } = options;
  const home = bytesOf(options.home);
  const into = bytesOf(options.part?.into ?? options.home);
  const isWanted = ({ path }: { path: string }) => !options.part || isWithin(path, bytesOf(options.part.path));
  const aside: SavedFile[] = [];

  function setAside(path: string, files: SavedFile[], why: string): void {
    if (files.length === 0) return;
    aside.push(...files.map((file) => ({ ...file, path: `${ASIDE}/${path}/${file.path}` })));
    warn(`${why}, so the saved copies of ${files.length} file(s) are in ~/${ASIDE}/${textOf(path)}.`);
  }

  /** For a repository that was removed from the project, or replaced by another of the same name. */
  async function salvage(saved: SavedRepository): Promise<void> {
    const { path, files, pack } = saved;
    const why = `The repository that was in ~/${textOf(path)} can no longer be cloned`;
    setAside(path, files, why);
    if (pack === null) return;
    const bundle = `${ASIDE}/${path}.bundle`;
    await writeBundle(store, `${home}/${bundle}`, saved, pack);
    warn(`${why}, so its unpushed commits and staged files are in the git bundle ~/${textOf(bundle)}.`);
  }

  async function restoreRepository(original: SavedRepository): Promise<void> {
    const { path, name } = original;
    const root = `${into}/${path}`;
    const isAttached = assignment.repositories.some((one) => isWithin(path, `repos/${bytesOf(one.name)}`));
    if (!isAttached || !(await restoreObjects(store, root, original))) return salvage(original);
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

  for (const saved of manifest.repositories.filter(isWanted)) await restoreRepository(saved);
  if (manifest.plan && assignment.planFolder !== null && isWanted({ path: "specs" })) {
    const displaced = await restorePlan(store, `${into}/specs`, bytesOf(assignment.planFolder), manifest.plan);
    setAside("plan", displaced, "The plan was edited after the last checkpoint");
  }
  await writeFiles(store, into, manifest.files.filter(isWanted));
  await writeFiles(store, home, aside);
}
