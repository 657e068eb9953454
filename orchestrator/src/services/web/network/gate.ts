import type { Actor } from "@deskhand/protocol";
import { and, eq, isNotNull } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import type { Destination } from "../../../base/egress/address.ts";
import { UserError } from "../../../base/errors.ts";
import type { Bus } from "../../../base/events/bus.ts";
import type { Transact } from "../../../base/events/transact.ts";
import { createLocks } from "../../../base/locks.ts";
import type { Log } from "../../../base/log.ts";
import type { Caller } from "../../../base/outward.ts";
import type { Settings } from "../../../base/settings/settings.ts";
import { type LockedTask, lockFor } from "../../../work/aggregate/lock.ts";
import { withStages } from "../../../work/board/board.ts";
import { findSettings } from "../../../work/projects/queries.ts";
import { findTask } from "../../../work/tasks/queries.ts";
import { tasks } from "../../../work/tasks/tables.ts";
import { announce, ask } from "./cards.ts";
import { judge, type Policy } from "./policy.ts";
import { isHost } from "./queries.ts";
import type { Registries } from "./registries.ts";
import { settlePending } from "./settle.ts";
import { webHosts } from "./tables.ts";
import { Visitor, Visitors } from "./visitors.ts";

/** Decides on a sandbox's requests before anything is looked up or sent, and holds those that wait for a person. */
export interface Gate<Who = Caller> {
  /**
   * Runs `work` once the destination is allowed, or throws a `Refusal`. `gone` says that the program has given up.
   * The signal given to `work` aborts when the destination is no longer allowed.
   */
  through(
    caller: Who,
    destination: Destination,
    gone: AbortSignal,
    work: (policy: Policy, revoked: AbortSignal) => Promise<void>,
  ): Promise<void>;
  /** Makes a change, and then brings the task's cards, held requests and open connections into line with its policy. */
  review(taskId: string, change?: (task: LockedTask) => Promise<void>, by?: Actor): Promise<void>;
  policyOf(task: Pick<Caller, "taskId" | "projectId">): Promise<Policy>;
  /** Fails the task's held requests to a host, as if their time had run out, and says whether there were any. */
  stopWaiting(taskId: string, host: string): boolean;
  close(): void;
}

interface Dependencies {
  db: Db;
  transact: Transact;
  bus: Bus;
  log: Log;
  registries: Pick<Registries, "destinations">;
  settings: Pick<Settings, "privateHosts">;
  holdMs?: number;
}

export const MAX_HELD = 96;
const MAX_VISITORS = 400;
const HOLD_MS = 5 * 60_000;

export async function startGate(dependencies: Dependencies): Promise<Gate> {
  const { db, transact, bus, log, registries, settings, holdMs = HOLD_MS } = dependencies;
  const visitors = new Visitors();
  // One thing at a time for each task, so that no request slips between a decision and its effects.
  const inTurn = createLocks();
  const isHeld = (taskId: string, host: string) => visitors.held(taskId).some((other) => other.host === host);
  let closed = false;

  async function readPolicy(from: Db, taskId: string, projectId: string, found: Destination[]): Promise<Policy> {
    const { networkMode: usual, allowRegistries, allowedHosts } = await findSettings(from, projectId);
    // A reviewer reaches what its task may, and nobody is asked for more.
    const [task] = await from.select({ reviewOf: tasks.reviewOf }).from(tasks).where(eq(tasks.id, taskId));
    const networkMode = task?.reviewOf && usual === "ask" ? "allowlist" : usual;
    const decisions = await from
      .select({ host: webHosts.host, decision: webHosts.decision })
      .from(webHosts)
      .where(and(eq(webHosts.taskId, task?.reviewOf ?? taskId), isNotNull(webHosts.decision)));
    const { privateHosts } = settings;
    return { networkMode, allowRegistries, allowedHosts, decisions, privateHosts, registries: found };
  }

  const policyOf: Gate["policyOf"] = async ({ taskId, projectId }) =>
    readPolicy(db, taskId, projectId, await registries.destinations());

  async function arrive(caller: Caller, visitor: Visitor): Promise<void> {
    const { taskId, host, destination } = visitor;
    const policy = await policyOf(caller);
    if (judge(policy, destination).do === "hold") {
      if (!isHeld(taskId, host)) {
        await transact(async (unit) => ask(await lockFor(unit, caller), destination));
      }
      visitor.state = "held";
      if (visitors.held(taskId).length > MAX_HELD) visitor.refuse("unanswered");
    } else visitor.follow(policy);
  }

  async function noteGivenUp({ taskId, host }: Visitor): Promise<void> {
    if (closed || isHeld(taskId, host)) return;
    await transact(async (unit) => {
      const row = and(isHost(taskId, host), eq(webHosts.held, true));
      if ((await unit.tx.update(webHosts).set({ held: false }).where(row).returning()).length > 0)
        announce(unit, taskId);
    });
  }

  const review: Gate["review"] = (taskId, change, by) =>
    inTurn(taskId, async () => {
      const { projectId } = await findTask(db, taskId);
      const found = await registries.destinations();
      const policy = await withStages(
        transact,
        { id: taskId, projectId },
        async (task) => {
          await change?.(task);
          const policy = await readPolicy(task.tx, taskId, projectId, found);
          await settlePending(task, policy, (host) => isHeld(taskId, host));
          task.unit.publish({ type: "changed", topic: "network", id: taskId });
          return policy;
        },
        by,
      );
      for (const visitor of visitors.of(taskId)) if (visitor.state !== "new") visitor.follow(policy);
    });

  /** The tasks of one project, or of all. */
  async function reviewAll(projectId?: string): Promise<void> {
    const visiting = visitors.tasksOf(projectId);
    const asking = await db
      .selectDistinct({ id: tasks.id })
      .from(webHosts)
      .innerJoin(tasks, eq(tasks.id, webHosts.taskId))
      .where(and(isNotNull(webHosts.card), projectId ? eq(tasks.projectId, projectId) : undefined));
    for (const taskId of new Set([...visiting, ...asking.map(({ id }) => id)])) {
      await review(taskId).catch((error: unknown) => {
        // It is not known what the task may still do, so nothing of its stays open.
        for (const visitor of visitors.of(taskId)) if (visitor.state === "passed") visitor.refuse("revoked");
        warn(error);
      });
    }
  }

  function warn(err: unknown): void {
    // A `UserError` here says that the task has been deleted.
    if (!closed && !(err instanceof UserError)) log.warn({ err }, "Could not bring web access up to date");
  }

  // No connection outlives the server, and it may have ended between a change of settings and its effects.
  await db.update(webHosts).set({ held: false }).where(eq(webHosts.held, true));
  void reviewAll().catch(warn);
  const unsubscribe = bus.subscribe((change) => {
    if (change.type !== "changed") return;
    if (change.topic === "projects" && change.id) void reviewAll(change.id).catch(warn);
    // With no task named, it is the preset that has changed.
    if (change.topic === "network" && !change.id) void reviewAll().catch(warn);
  });

  return {
    review,
    policyOf,
    async through(caller, destination, gone, work) {
      const { taskId, projectId } = caller;
      if (visitors.of(taskId).length >= MAX_VISITORS) {
        throw new UserError("busy", "The sandbox is making too many requests at once.", { status: 503 });
      }
      const visitor = new Visitor(taskId, projectId, destination);
      const giveUp = () => visitor.state !== "passed" && visitor.refuse("unanswered");
      const timer = setTimeout(giveUp, holdMs);
      gone.addEventListener("abort", giveUp);
      visitors.add(visitor);
      try {
        await inTurn(taskId, () => arrive(caller, visitor));
        const policy = await visitor.decided;
        visitor.refused.throwIfAborted();
        if (policy) await work(policy, visitor.refused);
      } finally {
        clearTimeout(timer);
        visitors.delete(visitor);
        if (visitor.state === "held") void inTurn(taskId, () => noteGivenUp(visitor)).catch(warn);
      }
    },
    stopWaiting(taskId, host) {
      const held = visitors.held(taskId).filter((visitor) => visitor.host === host);
      for (const visitor of held) visitor.refuse("unanswered");
      return held.length > 0;
    },
    close() {
      closed = true;
      unsubscribe();
    },
  };
}
