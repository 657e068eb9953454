import type { IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import {
  CHECKPOINT_INCOMPLETE,
  ChunkHash,
  checkpointLimits,
  checkpointPaths,
  chunksOf,
  type Lacking,
} from "@deskhand/protocol/link";
import { and, eq, inArray, isNotNull } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import type { Db } from "../../base/db/db.ts";
import { codeOf, notFound, UserError } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Job } from "../../base/jobs/jobs.ts";
import { createLocks } from "../../base/locks.ts";
import type { Log } from "../../base/log.ts";
import type { Caller, OutwardHandler } from "../../base/outward.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { assertCurrent } from "../../work/aggregate/epoch.ts";
import { repositoriesOf } from "../../work/projects/queries.ts";
import { repositories } from "../../work/projects/tables.ts";
import { sandboxes } from "../../work/sandboxes/tables.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { diskShelves } from "./disk-shelves.ts";
import { createKeeping, type Keeping } from "./keeping.ts";
import type { Ledger } from "./kept.ts";
import { ALL_TASK_REFS, basesOf, deleteRefs, type Mirrors, pinBases, taskOfRef, unpinExcept } from "./pins.ts";
import { receive, tooLarge } from "./receive.ts";
import type { Shelves } from "./shelf.ts";
import { createStore, type Store } from "./store.ts";
import { createTurnEdges, type TurnEdges } from "./turn-edges.ts";

export interface Checkpoints extends Keeping, Pick<TurnEdges, "startSaved"> {
  /** Serves the paths under `/checkpoints` of the `store` service. */
  outward: OutwardHandler;
  /** For reading a task's checkpoint. */
  storeOf(taskId: string): Pick<Store, "latest" | "readChunk" | "kept" | "readKept">;
  /** The local folder where the Changes tab keeps the commits that it makes of checkpoints. */
  snapshotsOf(taskId: string): string;
  /** Call it after the task's row is gone or its link is closed. */
  remove(taskId: string): Promise<void>;
  /** Removes the checkpoints of every other task that no longer exists. */
  sweep(liveTaskIds: Iterable<string>): Promise<void>;
  sizeOf(taskId: string): Promise<number>;
  /** Frees what is no longer needed, without waiting for enough saves to call for it. */
  prune(taskId: string): Promise<void>;
}

export interface CheckpointsOptions {
  db: Db;
  bus: Bus;
  log: Log;
  settings: Pick<Settings, "home">;
  git: Mirrors;
  shelves: Shelves;
  /** What one task's store may hold: the newest two checkpoints, and one on its way. The kept ones get a third more. */
  maxStoreBytes?: number;
}

const PRUNE_AFTER = { saves: 10, bytes: 64 * 1024 * 1024 };
const MAX_REMEMBERED_TASKS = 1000;
/** Two for each turn. */
const MAX_KEPT = 2000;
const UNBOUNDED = { count: Number.POSITIVE_INFINITY, bytes: Number.POSITIVE_INFINITY };
const MAX_LEDGER_ENTRIES = 500_000;

/** What saves the next upload some work. It can always be dropped. */
interface Memory {
  used: number;
  sincePrune: { saves: number; bytes: number };
  /** `<repository> <commit>`. */
  pinned: Set<string>;
}

export function createCheckpoints(options: CheckpointsOptions): Checkpoints {
  const { db, bus, log, git, shelves } = options;
  const { maxStoreBytes = 3 * (checkpointLimits.totalBytes + checkpointLimits.packBytes) } = options;
  const keptBounds = { count: MAX_KEPT, bytes: maxStoreBytes / 3 };
  const root = join(options.settings.home, "checkpoints");
  /** With object storage, this still has the snapshots. */
  const local = diskShelves(root);
  const withLock = createLocks();
  /**
   * A newer link reads the checkpoint only after an older one's last commit. The task's own lock would do as well, but
   * slow storage would then hold up the task and, behind it, its project.
   */
  const withCommit = createLocks();
  const uploads = new Map<string, IncomingMessage>();
  const memories = new LRUCache<string, Memory>({ max: MAX_REMEMBERED_TASKS });
  const ledgers = new LRUCache<string, Ledger>({
    maxSize: MAX_LEDGER_ENTRIES,
    sizeCalculation: ({ past }) => past.size + 1,
  });

  function checked(taskId: string): string {
    if (!/^[\w-]+$/.test(taskId)) throw notFound("task", taskId);
    return taskId;
  }
  const storeOf = (taskId: string) => createStore(shelves, checked(taskId));

  const keeping = createKeeping({ db, bus, git, storeOf, withLock, forget: (taskId) => memories.delete(taskId) });
  const edges = createTurnEdges(db, keeping);

  async function prune({ taskId, projectId }: Omit<Caller, "epoch">): Promise<void> {
    const [pinned, earlier] = [memories.get(taskId)?.pinned ?? new Set<string>(), ledgers.get(taskId)];
    memories.delete(taskId);
    ledgers.delete(taskId);
    const store = storeOf(taskId);
    // A rewind under way has chosen a kept checkpoint, and must still find it.
    const rewinds = await db.$count(sandboxes, and(eq(sandboxes.taskId, taskId), isNotNull(sandboxes.rewinding)));
    const { newest, ledger } = await store.prune(rewinds > 0 ? UNBOUNDED : keptBounds, earlier);
    ledgers.set(taskId, ledger);
    const needed = new Set([...newest.flatMap(basesOf), ...ledger.bases]);
    if ([...pinned].some((entry) => !needed.has(entry))) {
      const kept = [...needed].map((entry) => entry.slice(entry.lastIndexOf(" ") + 1));
      for (const { id } of await repositoriesOf(db, projectId)) await unpinExcept(git, id, taskId, kept);
    }
    remember(taskId, await store.size(), new Set([...pinned].filter((entry) => needed.has(entry))));
  }

  function remember(taskId: string, used: number, pinned = new Set<string>()): Memory {
    const memory = { used, pinned, sincePrune: { saves: 0, bytes: 0 } };
    memories.set(taskId, memory);
    return memory;
  }

  async function accept(caller: Caller, request: IncomingMessage): Promise<Lacking | null> {
    const store = storeOf(caller.taskId);
    await store.open();
    const memory = memories.get(caller.taskId) ?? remember(caller.taskId, await store.size());
    memory.sincePrune.saves++;
    // A refusal must not destroy the request, or its reason would never arrive.
    const { manifest, json } = await receive(store, request.iterator({ destroyOnReturn: false }), (bytes) => {
      memory.used += bytes;
      memory.sincePrune.bytes += bytes;
      if (memory.used > maxStoreBytes + keptBounds.bytes) throw tooLarge("The task's store is full");
    });

    const [present, commits] = await Promise.all([store.chunks(), pinBases(options, caller, manifest, memory.pinned)]);
    const chunks = [...chunksOf(manifest)].filter((hash) => !present.has(hash)).length;
    if (chunks > 0 || commits.length > 0) return { chunks, commits };

    const commit = await store.stage(json);
    await withCommit(caller.taskId, async () => {
      await assertCurrent(db, caller);
      await commit();
    });
    bus.publish({ type: "changed", topic: "changes", id: caller.taskId });
    return null;
  }

  async function save(caller: Caller, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { taskId } = caller;
    await assertCurrent(db, caller);
    // A sandbox sends one at a time, so an earlier upload that is still open has been abandoned.
    const earlier = uploads.get(taskId);
    if (earlier && !earlier.complete) earlier.destroy();
    uploads.set(taskId, request);
    let isDue = true;
    try {
      const lacking = await withLock(taskId, () => accept(caller, request));
      const since = memories.get(taskId)?.sincePrune;
      isDue = !since || since.saves >= PRUNE_AFTER.saves || since.bytes >= PRUNE_AFTER.bytes;
      if (lacking) sendJson(response, CHECKPOINT_INCOMPLETE, lacking);
      else response.writeHead(204).end();
    } catch (error) {
      // The sandbox gave up on it, and is not listening.
      if (request.destroyed && !request.complete) return;
      request.resume();
      if (!isDiskFull(error)) throw error;
      const message = `The server's disk is full, so the checkpoint was not saved. Free some space under ${root}.`;
      throw new UserError("disk_full", message, { status: 507 });
    } finally {
      if (uploads.get(taskId) === request) uploads.delete(taskId);
      if (isDue) {
        withLock(taskId, () => prune(caller)).catch((err) => log.warn({ err, taskId }, "Could not prune checkpoints"));
      }
    }
  }

  async function removeAll(taskIds: Set<string>): Promise<void> {
    if (taskIds.size === 0) return;
    for (const { id } of await db.select({ id: repositories.id }).from(repositories)) {
      await deleteRefs(git, id, ALL_TASK_REFS, (ref) => taskIds.has(taskOfRef(ref))).catch((err) =>
        log.warn({ err, repositoryId: id }, "Could not release a removed task's commits"),
      );
    }
    for (const taskId of taskIds) {
      uploads.get(taskId)?.destroy();
      for (const place of [shelves, local]) await withLock(taskId, () => place.of(checked(taskId)).removeAll());
      memories.delete(taskId);
      ledgers.delete(taskId);
    }
  }

  return {
    ...keeping,
    startSaved: edges.startSaved,
    storeOf,
    snapshotsOf: (taskId) => join(root, checked(taskId), "snapshots"),
    sizeOf: (taskId) => storeOf(taskId).size(),
    remove: (taskId) => removeAll(new Set([taskId])),

    async sweep(liveTaskIds) {
      const live = new Set(liveTaskIds);
      const found = [...(await shelves.taskIds()), ...(await local.taskIds())];
      const others = found.filter((name) => /^[\w-]+$/.test(name) && !live.has(name));
      // A task may have been made since the list was.
      const newer =
        others.length === 0 ? [] : await db.select({ id: tasks.id }).from(tasks).where(inArray(tasks.id, others));
      await removeAll(new Set(others.filter((name) => !newer.some(({ id }) => id === name))));
    },

    async prune(taskId) {
      const [task] = await db.select({ projectId: tasks.projectId }).from(tasks).where(eq(tasks.id, taskId));
      if (task) await withLock(taskId, () => prune({ taskId, ...task }));
    },

    outward: {
      async request(caller, request, response) {
        const { method, url = "" } = request;
        if (method === "PUT" && url === checkpointPaths.latest) return save(caller, request, response);
        if (method === "GET" && url === checkpointPaths.latest) {
          const manifest = await withCommit(caller.taskId, storeOf(caller.taskId).latest);
          return manifest ? sendJson(response, 200, manifest) : void response.writeHead(204).end();
        }
        if (method === "POST" && url.startsWith(checkpointPaths.turns)) {
          await edges.serve(caller, url.slice(checkpointPaths.turns.length), request);
          return void response.writeHead(204).end();
        }
        if (method !== "GET" || !url.startsWith(checkpointPaths.chunks)) throw notFound("path", url.slice(0, 200));
        const hash = url.slice(checkpointPaths.chunks.length);
        if (!ChunkHash.safeParse(hash).success) throw notFound("chunk", hash.slice(0, 100));
        response.end(await storeOf(caller.taskId).readChunk(hash));
      },
    },
  };
}

/** A turn's end leaves older versions of what it changed, which are stored as deltas once the task has a quiet moment. */
export const pruning = ({ prune }: Checkpoints): Job => ({
  name: "prune-checkpoints",
  settleMs: 5000,
  wakesOn: (change) => change.type === "turn.ended" && change.taskId,
  run: prune,
});

function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function isDiskFull(error: unknown): boolean {
  return ["ENOSPC", "EDQUOT"].includes(codeOf(error) ?? "") || /No space left on device/.test(String(error));
}
