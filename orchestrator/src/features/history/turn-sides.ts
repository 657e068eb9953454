import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { SavedRepository } from "@deskhand/protocol/link";
import type { Db } from "../../base/db/db.ts";
import type { Checkpoints } from "../../services/checkpoints/checkpoints.ts";
import { noSuchTurn, notKept, startIn } from "../../services/checkpoints/moments.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { turnsOf } from "../../work/turns/queries.ts";
import type { Objects } from "../changes/objects.ts";
import type { SideFinder, Sides } from "../changes/sides.ts";
import { commitSavedWork } from "../changes/uncommitted.ts";
import { stepsOf } from "./states.ts";

export interface HistoryNeeds {
  db: Db;
  checkpoints: Pick<Checkpoints, "kept" | "storeOf" | "snapshotsOf">;
  finder: SideFinder;
}

const MAX_OTHERS = 100;

/** What to compare, in each repository, to see what one turn did. */
export async function turnSides(
  { db, checkpoints, finder }: HistoryNeeds,
  taskId: string,
  number: number,
): Promise<Sides[]> {
  const task = await findTask(db, taskId);
  const store = checkpoints.storeOf(taskId);
  const [turns, kept] = await Promise.all([turnsOf(db, taskId), store.kept()]);
  const index = turns.findIndex((turn) => turn.number === number);
  const turn = turns[index];
  if (!turn) throw noSuchTurn(number, turns);
  const { steps, rest } = stepsOf(turns, kept);
  const found = steps.findIndex(({ by }) => by === turn);
  const end = found < 0 && rest === turn ? steps.length : found;
  const [first, last] = [steps[end - 1], steps[end]];
  if (!first && turn.state !== "open" && startIn(turns, index, kept) === undefined) throw notKept(number, turns, kept);
  // With none, it has not reached the agent, and so has done nothing.
  const [before, after] = first
    ? await Promise.all([store.readKept(first.mark), last ? store.readKept(last.mark) : store.latest()])
    : [];

  const all: Sides[] = [];
  for (const sides of await finder.sidesOf(task, "base")) {
    const { repository, fork, base, others } = sides;
    const [older, newer] = [before, after].map((state) =>
      state?.repositories.find(({ name }) => name === repository.name),
    );
    if (!older || !newer) {
      all.push({ ...sides, from: sides.to });
      continue;
    }
    const { commit, parent } = await finder.snapshot(
      taskId,
      repository,
      [older, newer, fork, base, others],
      async (objects, scratch) => {
        async function commitOf(saved: SavedRepository, name: string): Promise<string> {
          await mkdir(join(scratch, name));
          const work = { saved, readChunk: store.readChunk, branch: "", head: null, replaced: [] };
          const { commit } = await commitSavedWork(objects, join(scratch, name), work);
          return commit ?? objects.commit(await objects.emptyTree(), []);
        }
        const [from, to] = [await commitOf(older, "before"), await commitOf(newer, "after")];
        return { commit: to, parent: await withTakenIn(objects, sides, from, to) };
      },
    );
    const objects = await finder.objectsOf(taskId, repository);
    all.push({ ...sides, objects, from: parent ?? sides.to, to: commit ?? sides.to });
  }
  return all;
}

/** A turn's start, with whatever the agent went on to take in from the base and from other people, which is not its work. */
async function withTakenIn(objects: Objects, { fork, base, others }: Sides, from: string, to: string): Promise<string> {
  const bases = [fork, base].filter((commit) => commit !== null);
  const met = bases.length > 0 ? await objects.mergeBase([to, ...bases]) : null;
  const isNew = met !== null && !(await objects.contains(from, met));
  let tree = isNew ? (await objects.merge(from, met)).tree : await objects.treeOf(from);
  const range = ["--parents", "--no-merges", "--topo-order", "--reverse", to, "--not", from, ...bases, "--"];
  const gained = others.length > 0 ? (await objects.run(["rev-list", ...range])).split("\n") : [];
  const theirs = gained.map((line) => line.split(" ")).filter(([id = ""]) => others.includes(id));
  for (const [id = "", parent = null] of theirs.slice(0, MAX_OTHERS))
    ({ tree } = await objects.mergeFrom(parent, tree, id));
  return objects.commit(tree, []);
}
