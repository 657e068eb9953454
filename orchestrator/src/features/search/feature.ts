import { type Found, searchApi, type Task } from "@deskhand/protocol";
import pTimeout from "p-timeout";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import type { Transact } from "../../base/events/transact.ts";
import type { Log } from "../../base/log.ts";
import { handle } from "../../base/routes/handler.ts";
import type { Feature } from "../../work/feature.ts";
import { askedProject } from "../../work/people/visible.ts";
import { excerptsOf } from "./excerpts.ts";
import { findTasks, type Search } from "./find.ts";
import { createIndexer } from "./indexer.ts";

interface Needs {
  db: Db;
  transact: Transact;
  log: Log;
  views: { some(taskIds: string[]): Promise<Task[]> };
}

/** A search first waits this long for what was just written to be indexed. */
const PATIENCE_MS = 1000;
const INDEX_MS = 30_000;

export function search(needs: Needs): Feature & { find(search: Search): Promise<Found> } {
  const { db, views } = needs;
  const catchUp = createIndexer(needs);

  async function find(search: Search): Promise<Found> {
    const caughtUp = catchUp().then(() => true);
    const complete = await pTimeout(caughtUp, { milliseconds: PATIENCE_MS, fallback: () => false });
    const text = storable(search.text);
    const hits = await findTasks(db, { ...search, text });
    const tasks = new Map((await views.some(hits.map(({ id }) => id))).map((task) => [task.id, task]));
    const inThreads = hits.filter(({ inThread }) => inThread).map(({ id }) => id);
    const excerpts = await excerptsOf(db, inThreads, text);
    const matches = hits.flatMap(({ id }) => {
      const task = tasks.get(id);
      return task ? [{ task, excerpt: excerpts.get(id) ?? null }] : [];
    });
    return { matches, complete };
  }

  const route = handle(searchApi.tasks, async ({ subject, query: { project, ...query } }) =>
    find({ ...query, subject, projectId: await askedProject(db, subject, project) }),
  );
  return { find, routes: [route], jobs: [{ name: "search", everyMs: INDEX_MS, atStart: true, run: catchUp }] };
}
