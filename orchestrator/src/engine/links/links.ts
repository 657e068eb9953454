import { setTimeout as sleep } from "node:timers/promises";
import { LINK_VERSION } from "@deskhand/protocol/link";
import type { Db } from "../../base/db/db.ts";
import { messageOf } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Log } from "../../base/log.ts";
import type { Caller } from "../../base/outward.ts";
import type { Runtime } from "../../host/runtime/runtime.ts";
import { takeEpoch } from "../../work/aggregate/epoch.ts";
import { type Link, type LinkStatus, openLink } from "../../work/sandboxes/link.ts";
import { heartbeat } from "../../work/sandboxes/skew.ts";
import { type OutwardServers, serveOutward } from "./outward-streams.ts";

export interface Links {
  status(taskId: string): LinkStatus;
  get(taskId: string): Link | undefined;
  /** `open` is a link that the sandbox has already, from its time as a spare. */
  connect(task: { taskId: string; projectId: string }, sandboxId: string, open?: Link): Promise<void>;
  assigned(taskId: string, attempt: number): void;
  /** Closes the link, and forgets how long the sandbox has been silent. */
  drop(taskId: string): void;
  close(): void;
}

interface Dependencies {
  db: Db;
  bus: Bus;
  log: Log;
  runtime: Pick<Runtime, "openLink">;
  heartbeatMs: number;
  outward(): OutwardServers;
  followJournal(link: Link, caller: Caller, journalId: string): Promise<void>;
  linked(link: Link, caller: Caller, ended: AbortSignal): void;
}

/** What a failed try counts for at least: the pause before the next one. */
const RETRY_MS = 1000;

export function createLinks(dependencies: Dependencies): Links {
  const { db, bus, log, runtime, heartbeatMs, outward, followJournal, linked } = dependencies;
  const known = new Map<string, { status: LinkStatus; link?: Link }>();
  const status = (taskId: string): LinkStatus => known.get(taskId)?.status ?? { kind: "down", silentMs: 0 };

  function drop(taskId: string): void {
    const link = known.get(taskId)?.link;
    known.delete(taskId);
    link?.close();
  }

  async function greet(taskId: string, sandboxId: string, open: Link | undefined) {
    const began = performance.now();
    let link: Link | undefined;
    try {
      link = open ?? openLink(await runtime.openLink(sandboxId));
      const hello = await link.call("hello", {}, heartbeatMs);
      if (hello.version === LINK_VERSION) await heartbeat(link, heartbeatMs);
      return { link, hello };
    } catch (error) {
      link?.close();
      const before = status(taskId);
      const spent = Math.min(Math.max(performance.now() - began, RETRY_MS), heartbeatMs);
      known.set(taskId, { status: { kind: "down", silentMs: (before.kind === "down" ? before.silentMs : 0) + spent } });
      throw new Error("The sandbox is not answering", { cause: error });
    }
  }

  async function beat(link: Link, signal: AbortSignal): Promise<void> {
    for (;;) {
      await sleep(heartbeatMs, undefined, { signal });
      await heartbeat(link, 2 * heartbeatMs);
    }
  }

  /** A link lasts as long as all of its duties do. The next link picks each of them up where it stopped. */
  async function keep(link: Link, caller: Caller, journalId: string): Promise<void> {
    const { taskId } = caller;
    const over = new AbortController();
    const duties = [
      followJournal(link, caller, journalId),
      serveOutward(link, caller, outward()),
      beat(link, over.signal),
    ];
    linked(link, caller, over.signal);
    await Promise.race([link.closed, ...duties]).catch((error) =>
      log.info({ taskId, cause: messageOf(error) }, "A link ended"),
    );
    over.abort();
    link.close();
    if (known.get(taskId)?.link !== link) return;
    known.delete(taskId);
    bus.publish({ type: "task", taskId });
  }

  return {
    status,
    drop,
    get: (taskId) => known.get(taskId)?.link,
    async connect(task, sandboxId, open) {
      const epoch = await takeEpoch(db, task.taskId);
      const { link, hello } = await greet(task.taskId, sandboxId, open);
      drop(task.taskId);
      if (hello.version !== LINK_VERSION) {
        link.close();
        known.set(task.taskId, { status: { kind: "outdated" } });
        return;
      }
      known.set(task.taskId, { link, status: { kind: "up", attempt: hello.attempt } });
      void keep(link, { ...task, epoch }, hello.journalId);
      bus.publish({ type: "task", taskId: task.taskId });
    },
    assigned(taskId, attempt) {
      const entry = known.get(taskId);
      if (entry?.link) entry.status = { kind: "up", attempt };
    },
    close() {
      for (const taskId of [...known.keys()]) drop(taskId);
    },
  };
}
