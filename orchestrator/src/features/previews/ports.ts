import type { ListeningPort } from "@deskhand/protocol";
import { LRUCache } from "lru-cache";
import type { Db } from "../../base/db/db.ts";
import { codeOf, conflict, UserError } from "../../base/errors.ts";
import { eventually } from "../../base/patience.ts";
import type { Links } from "../../engine/links/links.ts";
import type { Reach } from "../../engine/sandboxes/reach.ts";
import type { Link } from "../../work/sandboxes/link.ts";
import { findSandbox } from "../../work/sandboxes/queries.ts";
import type { Target } from "./address.ts";
import { createLine, type Line } from "./line.ts";

export interface Ports {
  list(taskId: string, signal: AbortSignal): Promise<ListeningPort[]>;
  /** Waits for a sandbox that is on its way up, and for the app of one that has just woken. */
  lineTo(target: Target, signal: AbortSignal, options: { wake: boolean }): Promise<Line>;
  wake(taskId: string, signal: AbortSignal): Promise<Link>;
}

interface Dependencies {
  db: Db;
  links: Pick<Links, "get">;
  reach: Reach;
}

/** A page's requests come in a burst, and share one look at what listens. */
const FRESH_MS = 1000;
const APP_START_MS = 60_000;

export function createPorts({ db, links, reach }: Dependencies): Ports {
  const lastSeen = new LRUCache<string, ListeningPort[]>({ max: 5000 });
  const woken = new LRUCache<string, true>({ max: 5000, ttl: APP_START_MS });
  const looks = new WeakMap<Link, { at: number; ports: Promise<ListeningPort[]> }>();
  const lines = new WeakMap<Link, Line>();
  const isAsleep = async (taskId: string) => (await findSandbox(db, taskId)).state === "sleeping";

  function look(taskId: string, link: Link, maxAgeMs = 0): Promise<ListeningPort[]> {
    const last = looks.get(link);
    if (last && performance.now() - last.at < maxAgeMs) return last.ports;
    const ports = link.call("ports", {}).then(({ ports }) => {
      lastSeen.set(taskId, ports);
      return ports;
    }, explainSilence);
    looks.set(link, { at: performance.now(), ports });
    return ports;
  }

  async function wake(taskId: string, signal: AbortSignal): Promise<Link> {
    const slept = await isAsleep(taskId);
    const link = await reach(taskId, signal, { wake: true });
    if (slept) woken.set(taskId, true);
    return link;
  }

  return {
    wake,
    async list(taskId, signal) {
      const remembered = (await isAsleep(taskId)) && lastSeen.get(taskId);
      return remembered || look(taskId, await reach(taskId, signal));
    },
    async lineTo({ taskId, port }, signal, options) {
      const listens = async (link: Link, maxAgeMs?: number) =>
        (await look(taskId, link, maxAgeMs)).some((each) => each.port === port);
      let link = links.get(taskId);
      if (!link || !(await listens(link, FRESH_MS).catch(() => false))) {
        const reached = await (options.wake ? wake(taskId, signal) : reach(taskId, signal));
        const isUp = async () => {
          signal.throwIfAborted();
          return listens(reached);
        };
        if (!(await eventually(isUp, woken.getRemainingTTL(taskId), 500))) throw notListening(port);
        link = reached;
      }
      const line = lines.get(link) ?? createLine(link);
      lines.set(link, line);
      return line;
    },
  };
}

export function notListening(port: number): UserError {
  const message = `No program of the project's answers on port ${port} in the sandbox. Start it, or ask the agent to.`;
  return new UserError("not_listening", message, { status: 502 });
}

function explainSilence(error: unknown): never {
  throw codeOf(error) === "desk_refused"
    ? conflict("old_sandbox", "This sandbox was started before Deskhand had previews. Stop the task, and resume it.")
    : conflict("no_answer", "The sandbox did not say which ports listen. Try again.");
}
