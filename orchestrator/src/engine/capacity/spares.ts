import { defaultProjectSettings } from "@deskhand/protocol";
import { newId } from "../../base/ids.ts";
import type { Log } from "../../base/log.ts";
import type { Runtime } from "../../host/runtime/runtime.ts";
import { type Capacity, MAX_PROCESSES } from "./capacity.ts";

/**
 * Sandboxes that are started ahead, so that a task finds its desktop already up. One is used once, by one task.
 * They are known only in memory: they hold no work, so those of a killed orchestrator are strays for the sweep.
 */
export interface Spares {
  /** A task is on its way. If no spare is there for it, one starts now, while its repositories are fetched. */
  expect(): void;
  take(): string | undefined;
  has(id: string): boolean;
  /** Starts or removes a spare, if their number is not what there is room for. */
  tend(): Promise<void>;
  close(): Promise<void>;
}

interface Dependencies {
  runtime: Runtime;
  log: Log;
  capacity: Pick<Capacity, "spareRoom">;
  count: number;
}

/** Long enough for the taker's row to name the sandbox. */
const HANDOVER_MS = 20_000;
const EXPECTED_MS = 5000;

export function createSpares({ runtime, log, capacity, count }: Dependencies): Spares {
  const ready: string[] = [];
  const ours = new Set<string>();
  let working: Promise<void> | undefined;
  let expectedAt = 0;
  let closed = false;

  async function discard(id: string): Promise<void> {
    if (ready.includes(id)) ready.splice(ready.indexOf(id), 1);
    ours.delete(id);
    await runtime.remove(id);
  }

  async function add(): Promise<void> {
    const id = newId();
    ours.add(id);
    // It can be taken while it starts, because the taker's own launch repeats and waits for these calls.
    ready.push(id);
    try {
      // A task's own limits are applied when it takes the sandbox.
      const { cpus, memoryMb } = defaultProjectSettings;
      await runtime.create({ id, cpus, memoryMb, pids: MAX_PROCESSES });
      await runtime.start(id);
    } catch (error) {
      if (ready.includes(id)) await discard(id);
      throw error;
    }
  }

  async function tend(): Promise<void> {
    for (const id of [...ready]) {
      const { kind } = await runtime.observe(id);
      if (kind !== "running" && kind !== "unknown" && ready.includes(id)) await discard(id);
    }
    const { places, quiet } = await capacity.spareRoom();
    const wanted = Math.max(0, Math.min(count, places));
    for (const id of ready.splice(wanted)) await discard(id);
    if (quiet && ready.length < wanted) await add();
  }

  /** One piece of work at a time. What comes meanwhile is dropped: the next sweep tends again. */
  function work(task: () => Promise<void>): Promise<void> {
    if (closed) return Promise.resolve();
    working ??= task()
      .catch((err) => log.info({ err }, "A spare sandbox could not be tended"))
      .finally(() => {
        working = undefined;
      });
    return working;
  }

  return {
    has: (id) => ours.has(id),
    expect() {
      expectedAt = Date.now();
      void work(async () => {
        if (ready.length === 0 && (await capacity.spareRoom()).places > 0) await add();
      });
    },
    take() {
      const id = ready.shift();
      if (id !== undefined) setTimeout(() => ours.delete(id), HANDOVER_MS).unref();
      return id;
    },
    async tend() {
      if (Date.now() - expectedAt > EXPECTED_MS) await work(tend);
    },
    async close() {
      closed = true;
      await working;
      await Promise.allSettled(ready.splice(0).map(discard));
    },
  };
}
