import { setImmediate as breathe } from "node:timers/promises";
import pLimit from "p-limit";
import type { Db } from "../../base/db/db.ts";
import type { Transact } from "../../base/events/transact.ts";
import type { Log } from "../../base/log.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { markIndexed, unindexedEntries, unindexedTasks } from "../../work/threads/indexed.ts";
import { addTerms, clearTerms, replaceTitleTerms } from "./store.ts";
import { threadTerms, titleTerms } from "./terms.ts";

/** A long text is read in slices, between which the server does other work. They overlap by more than a word. */
const SLICE = 20_000;
const OVERLAP = 200;

async function termsOf(texts: string[]): Promise<Set<string>> {
  const text = texts.join("\n");
  const terms = new Set<string>();
  for (let at = 0; at < text.length; at += SLICE) {
    for (const term of threadTerms(text.slice(at, at + SLICE + OVERLAP))) terms.add(term);
    await breathe();
  }
  return terms;
}

/** Indexes all that was written before the call. It is safe to cut off, since terms are stored before they are marked so. */
export type CatchUp = () => Promise<void>;

export function createIndexer({ db, transact, log }: { db: Db; transact: Transact; log: Log }): CatchUp {
  async function index(task: Awaited<ReturnType<typeof unindexedTasks>>[number]): Promise<void> {
    if (task.indexedTitle === null) await clearTerms(db, task);
    if (task.indexedTitle !== task.title) await replaceTitleTerms(db, task, titleTerms(task.title));
    // The place only moves on, so an agent that never stops writing does not keep the other tasks waiting.
    for (let after = 0; after < task.lastSeq; ) {
      const { entries, more } = await unindexedEntries(db, task.id, after);
      await addTerms(db, task, await termsOf(entries.map(({ text }) => text)));
      await withTask(transact, task.id, (locked) => markIndexed(locked, task.title, entries));
      after = more ? (entries.at(-1)?.seq ?? task.lastSeq) : task.lastSeq;
    }
  }

  async function pass(): Promise<void> {
    for (const task of await unindexedTasks(db)) {
      // Most often, it has just been deleted.
      await index(task).catch((err) => log.info({ taskId: task.id, err }, "A task could not be indexed for search"));
    }
  }

  const oneAtATime = pLimit(1);
  let next: Promise<void> | undefined;
  return () => {
    next ??= oneAtATime(() => {
      next = undefined;
      return pass();
    });
    return next;
  };
}
