import { isDeepStrictEqual } from "node:util";
import type { Manifest, SavedRepository } from "@deskhand/protocol/link";
import { repositoriesOfTask } from "../../work/tasks/repositories.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import { openObjects } from "../changes/objects.ts";
import { onHeads, refOf } from "./branch.ts";
import { planSpecs } from "./plan.ts";
import type { Undoable, WayNeeds } from "./way-back.ts";

/** Whether a person has changed the files, the commits or the plan since a rewind left them. */
export async function isChangedSince(needs: WayNeeds, task: TaskRow, rewind: Undoable): Promise<boolean> {
  const { db, git, checkpoints } = needs;
  const { planFolder: folder } = task;
  const working = task.branch ?? "";
  const repositories = await repositoriesOfTask(db, task);

  /** Each rewind and undo may add a commit to the working branch, so there only the files count. */
  async function inRepository({ name, refs, branch, head, files, deleted, staged }: SavedRepository) {
    const tips = new Map(refs.map((ref) => [ref.name, ref.commit]));
    const tip = tips.get(refOf(working));
    const repository = repositories.find((one) => one.name === name);
    const objects = repository && openObjects(git, repository.id);
    if (tip && objects && (await objects.has(tip))) tips.set(refOf(working), await objects.treeOf(tip));
    return [tips, branch ?? head, files, deleted, staged];
  }
  /** The agent's own state is left out, since it changes whenever its program starts. */
  const workIn = async (manifest: Manifest) => [
    await Promise.all(manifest.repositories.map(inRepository)),
    manifest.files.filter(({ path }) => !path.startsWith(".")),
  ];

  const [kept, present] = await Promise.all([
    checkpoints.read(task.id, rewind.checkpoint),
    checkpoints.storeOf(task.id).latest(),
  ]);
  if (!kept || !present) return true;
  if (!isDeepStrictEqual(await workIn(onHeads(kept, working, rewind.heads)), await workIn(present))) return true;

  const [primary] = repositories;
  if (!primary || primary.removedAt || !folder) return false;
  const earlier = rewind.departure.specsAfter;
  return Boolean((await planSpecs(git, primary, { folder, earlier, author: await needs.author() }))?.commit);
}
