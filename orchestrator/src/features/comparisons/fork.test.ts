import type { NewFork } from "@deskhand/protocol";
import { and, eq, gt } from "drizzle-orm";
import { afterAll, expect, test } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { manifestOf, savedRepository } from "../../services/checkpoints/testing/world.ts";
import { type LockedTask, withTask } from "../../work/aggregate/lock.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { addEntry, addMessage, openEntries } from "../../work/threads/entries.ts";
import { pageOf } from "../../work/threads/pages.ts";
import { entries } from "../../work/threads/tables.ts";
import { lastTurn, openTurn } from "../../work/turns/queries.ts";
import { beginTurn, markConcluded, startTurn } from "../../work/turns/store.ts";
import type { TurnRow } from "../../work/turns/tables.ts";
import { createFork } from "./fork.ts";

const database = await createTestDatabase();
const rig = createRig(createDb(database.pool));
afterAll(database.close);

test("while a fork waits for storage its project goes on, and its checkpoint ends up naming its own branch", async () => {
  const source = await rig.add(await rig.addProject());
  const onBranch = (branch) =>
    savedRepository("shop", { branch, refs: [{ name: `refs/heads/${branch}`, commit: "c" }] });
  let saved = manifestOf({ repositories: [onBranch(source.branch)] });
  let meanwhile: Promise<unknown> | undefined;
  const checkpoints = {
    copy: async () => {},
    storeOf: () => ({ latest: async () => saved }),
    // Storage answers only once another task has been added, which needs the project's lock.
    async rewrite(_id, change) {
      meanwhile ??= rig.add(source.projectId);
      await meanwhile;
      saved = await change(saved);
    },
  };
  const fork = await createFork({ ...rig, checkpoints, plans: { read: async () => ({ files: [] }) } })(source.id, {});

  expect([await meanwhile, fork]).toMatchObject([{ number: 2 }, { number: 3, stage: "planning" }]);
  expect(saved.repositories).toEqual([onBranch(fork.branch)]);
});

test("a fork is told which of its source's files it lacks", async () => {
  const source = await rig.add(await rig.addProject());
  const saved = manifestOf({ omitted: [Buffer.from("scratch/vidéo.mp4").toString("latin1")] });
  const checkpoints = { copy: async () => {}, rewrite: async () => {}, storeOf: () => ({ latest: async () => saved }) };
  const fork = await createFork({ ...rig, checkpoints, plans: { read: async () => ({ files: [] }) } })(source.id, {});

  const texts = (await openEntries(rig.db, fork.id)).map(({ text }) => text);
  expect(texts).toContainEqual(expect.stringContaining("no checkpoint holds them: ~/scratch/vidéo.mp4."));
});

test("a task that is being rewound is not forked as it is now", async () => {
  const source = await rig.add(await rig.addProject());
  const workflow = { show: async () => ({ ...source, rewind: { state: "working" } }) };
  await expect(createFork({ ...rig, workflow })(source.id, {})).rejects.toThrow("is being rewound");
});

test("a fork from a turn has the thread and the stage of that time, even if the turn was abandoned and the task merged", async () => {
  const source = await rig.add(await rig.addProject());
  const { db } = rig;
  const act = <T>(work: (task: LockedTask) => Promise<T>) => withTask(rig.transact, source.id, work);
  const queue = (text: string) => act((task) => addMessage(task, { author: "person", mode: "queue", text }));
  /** The oldest waiting message gets a turn, in the middle of which `next` is queued. */
  async function turn(stage: TurnRow["stage"], reply: string, next?: string): Promise<void> {
    const [previous, waiting] = [await lastTurn(db, source.id), await openEntries(db, source.id)];
    await act((task) => beginTurn(task, { stage, attempt: 1 }, previous, waiting.slice(0, 1)));
    const open = await openTurn(db, source.id);
    await act((task) => startTurn(task, open));
    if (next) await queue(next);
    await act((task) => addEntry(task, reply, reply, { kind: "reply" }).then(() => markConcluded(task, open)));
  }
  const [{ text: request }] = await openEntries(db, source.id);
  await turn("planning", "Planned", "Plan more");
  await turn("planning", "Planned more", "Build");
  await turn("implementing", "Built");
  await db
    .update(entries)
    .set({ abandoned: true })
    .where(and(eq(entries.taskId, source.id), gt(entries.seq, 1)));
  await db.update(tasks).set({ stage: "done", approvedCommit: "a" }).where(eq(tasks.id, source.id));

  const copied: unknown[] = [];
  const checkpoints = {
    copy: async (_from, _to, name) => void copied.push(name),
    rewrite: async () => {},
    kept: async () => new Set(["before-1", "before-2", "before-3"]),
    read: async () => manifestOf({}),
  };
  const fork = createFork({ ...rig, checkpoints });
  async function forked(asked: NewFork) {
    const { id, stage } = await fork(source.id, asked);
    const thread = (await pageOf(db, id, { limit: 20 })).entries.map(({ text }) =>
      /is a fork/.test(text) ? "…" : text,
    );
    return [stage, (await findTask(db, id)).approvedCommit, ...thread];
  }
  expect(await forked({ before: 1 })).toEqual(["planning", null, "…", request]);
  expect(await forked({ before: 2, hint: "Otherwise" })).toEqual([
    "planning",
    null,
    request,
    "Planned",
    "…",
    "Otherwise",
  ]);
  expect(await forked({ before: 3 })).toEqual([
    "implementing",
    "a",
    request,
    "Plan more",
    "Planned",
    "Planned more",
    "…",
    "Build",
  ]);
  expect(copied).toEqual(["before-1", "before-2", "before-3"]);
  await expect(fork(source.id, { before: 4 })).rejects.toThrow("no turn 4");
  await expect(fork(source.id, {})).rejects.toThrow("--before TURN");
});
