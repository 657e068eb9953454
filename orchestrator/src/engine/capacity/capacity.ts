import { plural } from "@deskhand/protocol";
import { and, eq, gt, inArray, lt, not, or, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { freeMb } from "../../base/installation/disk.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { AWAKE } from "../../work/sandboxes/states.ts";
import { sandboxes } from "../../work/sandboxes/tables.ts";
import { hasWork } from "../../work/turns/queries.ts";
import { type Borrower, createLoans, type Loan } from "./loans.ts";

/** What an awake sandbox with its agent and a browser comes to, and what is left for the rest of the machine. */
const SANDBOX_MB = 1536;
const RESERVED_MB = 1024;
/** A sandbox that has only just woken, or finished a turn, is not put to sleep under someone's eyes. */
const GRACE_MS = 5000;
const AGENT_START_MS = 10_000;
/** Longer than between two sweeps, which is when an idle sandbox is looked at. */
const INSISTING_MS = 15_000;

export function defaultMaxAwake(engineMemoryMb: number): number {
  return Math.max(1, Math.floor((engineMemoryMb - RESERVED_MB) / SANDBOX_MB));
}

export interface Capacity {
  readonly maxAwake: number;
  /** What to say if so little disk space is free that no sandbox may start. */
  lowDisk(): Promise<string | null>;
  /** Why this queued sandbox may not start yet. */
  noRoom(taskId: string): Promise<string | null>;
  /** The idle sandboxes that should sleep so that queued ones can start. */
  inTheWay(): Promise<string[]>;
  /** How many spares there is room for, and whether no sandbox is on its way up, whose start a spare would slow. */
  spareRoom(): Promise<{ places: number; quiet: boolean }>;
  /** Holds a place until the transaction ends. */
  claim(tx: Db): Promise<boolean>;
  /**
   * Lends a place that no task has or waits for, or gives null. A builder may get a spare's. `giveWay` is called once
   * if the place is wanted back: it is gone by then, and the borrower must remove its sandbox. A borrower
   * who `insist`s and is refused counts as queued for a few seconds, so that an idle sandbox sleeps.
   */
  borrow(borrower: Borrower, giveWay: () => void, options?: { insist?: boolean }): Promise<Loan | null>;
  /**
   * Gives a place that no task has or waits for, or null. It is not taken back, so its holder must need no other to
   * finish. One who is refused counts as queued for a few seconds, so that an idle sandbox sleeps.
   * `onLowDisk` is called if the disk runs low meanwhile, since its sandbox may be what fills it.
   */
  reserve(onLowDisk: (why: string) => void): Promise<Loan | null>;
  /** Takes back the lent places that there is no longer room for. Pass the transaction that has claimed one. */
  reclaim(on?: Db): Promise<void>;
  /** Marks someone as at the controls, until the returned function is called. */
  hold(taskId: string): () => void;
  held(taskId: string): boolean;
}

/** The queued tasks, first in line first. */
export async function queueOf(db: Db): Promise<string[]> {
  const queued = await db
    .select({ taskId: sandboxes.taskId })
    .from(sandboxes)
    .where(eq(sandboxes.state, "queued"))
    .orderBy(sandboxes.since, sandboxes.taskId);
  return queued.map(({ taskId }) => taskId);
}

export function createCapacity(db: Db, settings: Pick<Settings, "home" | "minFreeMb">, maxAwake: number): Capacity {
  const holds = new Map<string, number>();
  const awake = inArray(sandboxes.state, AWAKE);
  const reserved = new Map<Loan, (why: string) => void>();
  const free = async (on: Db) => maxAwake - (await on.$count(sandboxes, awake)) - reserved.size;

  async function lowDisk(): Promise<string | null> {
    if ((await freeMb(settings.home)) >= settings.minFreeMb) return null;
    return `Less than ${settings.minFreeMb} MB of disk space is free. Free some, or delete old tasks.`;
  }

  const loans = createLoans();
  const lock = (tx: Db) => tx.execute(sql`select pg_advisory_xact_lock(hashtext('deskhand:capacity'))`);
  const lendable = async (on: Db) => ((await lowDisk()) ? 0 : await free(on));
  const unwanted = async (on: Db) => (await lendable(on)) - (await queueOf(on)).length;
  let insistedAt = 0;

  /** Under the lock, with the number of places that no task has or waits for. */
  function lend(insist: boolean, take: (places: number) => Loan | null): Promise<Loan | null> {
    let loan: Loan | null = null;
    const lending = db.transaction(async (tx) => {
      await lock(tx);
      const places = await unwanted(tx);
      if (insist) insistedAt = places > 0 ? 0 : Date.now();
      loan = take(places);
      return loan;
    });
    return lending.catch((error) => {
      loan?.release();
      throw error;
    });
  }

  return {
    maxAwake,
    lowDisk,
    async noRoom(taskId) {
      const ahead = (await queueOf(db)).indexOf(taskId);
      const full = `Waiting for room: at most ${plural(maxAwake, "sandbox is", "sandboxes are")} awake at once.`;
      return (await lowDisk()) ?? (ahead < (await free(db)) ? null : full);
    },
    async inTheWay() {
      const queued = (await queueOf(db)).length + (Date.now() - insistedAt < INSISTING_MS ? 1 : 0);
      if (queued === 0 || (await lowDisk())) return [];
      const ending = or(not(eq(sandboxes.wanted, "running")), eq(sandboxes.phase, "saving"));
      const missing = queued - (await free(db)) - (await db.$count(sandboxes, and(awake, ending)));
      const idle = await db
        .select({ taskId: sandboxes.taskId })
        .from(sandboxes)
        .where(
          and(
            eq(sandboxes.state, "running"),
            eq(sandboxes.wanted, "running"),
            lt(sandboxes.activeAt, new Date(Date.now() - GRACE_MS)),
            not(hasWork(sandboxes.taskId)),
          ),
        )
        .orderBy(sandboxes.activeAt);
      const unheld = idle.map(({ taskId }) => taskId).filter((taskId) => !holds.has(taskId));
      return unheld.slice(0, Math.max(0, missing));
    },
    async spareRoom() {
      const recent = gt(sandboxes.since, new Date(Date.now() - AGENT_START_MS));
      const rising = await db.$count(sandboxes, and(awake, or(not(eq(sandboxes.state, "running")), recent)));
      return { places: Math.max(0, (await unwanted(db)) - loans.count("builder")), quiet: rising === 0 };
    },
    async claim(tx) {
      await lock(tx);
      return (await free(tx)) > 0;
    },
    borrow: (borrower, giveWay, { insist = false } = {}) =>
      lend(insist, (places) => loans.lend(borrower, places, giveWay)),
    reserve: (onLowDisk) =>
      lend(true, (places) => {
        // A spare gives way, but a build is let finish.
        if (places <= loans.count("builder")) return null;
        loans.keepWithin(places - 1);
        const place: Loan = { release: () => void reserved.delete(place) };
        reserved.set(place, onLowDisk);
        return place;
      }),
    async reclaim(on = db) {
      if (loans.count() > 0) loans.keepWithin(await lendable(on));
      const why = reserved.size > 0 && (await lowDisk());
      if (why) for (const onLowDisk of reserved.values()) onLowDisk(why);
    },
    hold(taskId) {
      holds.set(taskId, (holds.get(taskId) ?? 0) + 1);
      return () => {
        const left = (holds.get(taskId) ?? 1) - 1;
        if (left > 0) holds.set(taskId, left);
        else holds.delete(taskId);
      };
    },
    held: (taskId) => holds.has(taskId),
  };
}
