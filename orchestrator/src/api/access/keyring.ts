import { createHash, randomBytes } from "node:crypto";
import { setMaxListeners } from "node:events";
import { can } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { MINUTE_MS } from "../../base/durations.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Log } from "../../base/log.ts";
import type { Roster } from "../../work/people/roster.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { type ShareRow, shares, type TokenRow, tokens } from "./tables.ts";

export type Key = ({ kind: "token" } & TokenRow) | ({ kind: "share"; projectId: string } & ShareRow);

/** `ended` aborts when it is revoked or expires, with a sentence as its reason. */
export type LiveKey = Key & { ended: AbortSignal };

/**
 * The tokens and view-only links in force: a copy of their tables, which only the active orchestrator writes.
 * Looking one up takes no wait, so nothing can be let in between a revocation and the closing of its connections.
 */
export interface Keyring {
  use(secret: string): LiveKey | undefined;
  add(key: Key): void;
  /** A token takes the links that it made with it. */
  remove(id: string, reason: string): void;
  close(): void;
}

export const hashOf = (secret: string): string => createHash("sha256").update(secret).digest("hex");

/** The prefix lets secret scanners, and people, tell what they have found. */
export const newSecret = (prefix: string): string => `${prefix}_${randomBytes(32).toString("hex")}`;

const msLeft = ({ expiresAt }: Key) => (expiresAt ? expiresAt.getTime() - Date.now() : Number.POSITIVE_INFINITY);

const tableOf = ({ kind }: Key) => (kind === "token" ? tokens : shares);

export async function openKeyring({
  db,
  bus,
  log,
  roster,
}: {
  db: Db;
  bus: Bus;
  log: Log;
  roster: Roster;
}): Promise<Keyring> {
  const held = new Map<string, { key: LiveKey; end: AbortController; timer?: NodeJS.Timeout }>();
  const changed = ({ userId }: Key) =>
    bus.publish({ type: "changed", topic: "access", id: null, to: { personId: userId } });

  function removeWhere(test: (key: Key) => boolean, reason: string): void {
    for (const [hash, { key, end, timer }] of held) {
      if (!test(key)) continue;
      held.delete(hash);
      clearTimeout(timer);
      end.abort(reason);
      changed(key);
    }
  }

  const remove = (id: string, reason: string) =>
    removeWhere((key) => key.id === id || (key.kind === "share" && key.tokenId === id), reason);

  /** Looks again each minute, because timers stand still while the host is suspended. */
  function watchExpiry(hash: string): void {
    const entry = held.get(hash);
    if (!entry?.key.expiresAt) return;
    const left = msLeft(entry.key);
    if (left > 0) entry.timer = setTimeout(watchExpiry, Math.min(left, MINUTE_MS), hash).unref();
    else remove(entry.key.id, entry.key.kind === "token" ? "The token has expired." : "The link has expired.");
  }

  function add(key: Key): void {
    const end = new AbortController();
    // One listener for each open connection.
    setMaxListeners(0, end.signal);
    held.set(key.hash, { key: { ...key, ended: end.signal }, end });
    watchExpiry(key.hash);
  }

  function markUsed(key: LiveKey): void {
    if (key.usedAt && Date.now() - key.usedAt.getTime() < MINUTE_MS) return;
    key.usedAt = new Date();
    const table = tableOf(key);
    // Only a hint, so a database that is away refuses nobody.
    db.update(table)
      .set({ usedAt: key.usedAt })
      .where(eq(table.id, key.id))
      .then(
        () => changed(key),
        () => {},
      );
  }

  /** Ends for good a removed person's tokens, and the links of one who could no longer make them. */
  function dropUnbacked(keys: Key[]): void {
    for (const key of keys) {
      const maker = roster.subjectOf(key.userId);
      if (key.kind === "token" ? maker.person : can(maker, "maintain", { projectId: key.projectId })) continue;
      remove(key.id, key.kind === "token" ? "The token was revoked." : "The link was revoked.");
      const table = tableOf(key);
      db.delete(table)
        .where(eq(table.id, key.id))
        .then(
          () => changed(key),
          (err) => log.warn({ err }, "An ended token or link stays listed until the next start"),
        );
    }
  }

  const keys = () => [...held.values()].map(({ key }) => key);
  const links = db
    .select({ shares, projectId: tasks.projectId })
    .from(shares)
    .innerJoin(tasks, eq(tasks.id, shares.taskId));
  for (const row of await links) add({ kind: "share", ...row.shares, projectId: row.projectId });
  for (const row of await db.select().from(tokens)) add({ kind: "token", ...row });
  dropUnbacked(keys());
  const unsubscribe = bus.subscribe((change) => {
    if (change.type === "task.deleted") {
      removeWhere((key) => key.kind === "share" && key.taskId === change.taskId, "The task was deleted.");
    } else if (change.type === "deed" && change.action === "project.delete") {
      removeWhere((key) => key.projectId === change.projectId, "The project was deleted.");
    } else if (change.type === "person.changed" || change.type === "role.changed") {
      dropUnbacked(keys().filter(({ userId }) => userId === change.person.id));
    }
  });

  return {
    add,
    remove,
    use(secret) {
      const key = held.get(hashOf(secret))?.key;
      if (!key || msLeft(key) <= 0) return undefined;
      markUsed(key);
      return key;
    },
    close() {
      unsubscribe();
      for (const { timer } of held.values()) clearTimeout(timer);
    },
  };
}
