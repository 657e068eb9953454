import type { DeskEvent } from "@deskhand/protocol/link";
import { UserError } from "../../../base/errors.ts";
import type { Observation } from "../../../host/runtime/runtime.ts";
import type { Effect } from "../../../work/sandboxes/decide.ts";
import type { LinkStatus } from "../../../work/sandboxes/link.ts";
import { sandboxChangeOf } from "../../../work/sandboxes/reports.ts";
import { DISCARDED, type SandboxChange, transition, unsavedOf } from "../../../work/sandboxes/states.ts";
import type { SandboxRow, Wanted } from "../../../work/sandboxes/tables.ts";
import { sweepSandboxes } from "../../reconciler/sweep.ts";
import { reconcileSandbox, type SandboxWorld } from "../reconcile.ts";

interface Box {
  container: "none" | "running" | "exited";
  engineRestarted: boolean;
  /** What `desk` was assigned in this start of the container. */
  attempt: number | null;
  agent: "none" | "alive" | "ended";
  /** The pieces of work on the volume; null until it has been restored. */
  work: number | null;
  /** It holds a file that fits in no checkpoint. */
  hasLarge: boolean;
  journal: { attempt: number; event: DeskEvent }[];
}

export const NEW_SANDBOX: SandboxRow = {
  ...{ taskId: "task", id: null, version: 0, wanted: "stopped", state: "none", phase: null, reason: null },
  ...{ attempt: 0, restarts: 0, runtimeId: null, saved: true, crash: null, lastLog: null, restartAt: null },
  ...{ since: new Date(0), activeAt: new Date(0), epoch: 0, journalId: null, journalNumber: 0 },
  ...{ startup: null, diskBytes: null, unsaved: null, damage: null, rewinding: null },
};

/**
 * The real reconciler and sweep, against a model of Postgres, the engine and `desk`.
 * Each job pauses before and after every call, and the schedule chooses which one goes on.
 */
export class Simulation {
  row = NEW_SANDBOX;
  boxes = new Map<string, Box>();
  /** Pieces of work that were acknowledged, less those that went with a volume removed from outside. */
  owed = 0;
  checkpoint = 0;
  engineUp = true;
  faulty = true;
  readonly broken: string[] = [];
  private now = 0;
  private ids = 0;
  private link: { box: Box; epoch: number } | null = null;
  /** Every link that was ever opened: an old one may still deliver events. */
  private links: { box: Box; epoch: number; next: number }[] = [];
  private paused: (() => void)[] = [];

  constructor(private readonly random: () => number) {}

  pick<T>(items: T[]): T | undefined {
    return items[Math.floor(this.random() * items.length)];
  }

  get box(): Box | undefined {
    return this.boxes.get(this.row.id ?? "");
  }

  // What people, agents and accidents do.

  want(wanted: Wanted): void {
    if (wanted !== "sleeping" || this.row.wanted !== "stopped") this.write({ wanted });
  }

  /** A person confirms the loss of what the volume alone holds. */
  discard(): void {
    const { box, row } = this;
    if (!box || !unsavedOf(row)) return;
    Object.assign(box, { hasLarge: false, work: this.checkpoint });
    this.owed = this.checkpoint;
    this.write(DISCARDED);
  }

  work(): void {
    const { box, row } = this;
    if (row.state !== "running" || box?.agent !== "alive" || box.attempt !== row.attempt || box.work === null) return;
    box.work += 1;
    this.owed = box.work;
    if (this.random() < 0.1) box.hasLarge = !box.hasLarge;
    if (this.random() < 0.3) this.checkpoint = box.work;
  }

  killAgent(): void {
    const { box } = this;
    if (box?.agent !== "alive") return;
    box.agent = "ended";
    box.journal.push({ attempt: box.attempt ?? 0, event: { type: "crashed", reason: "The agent died" } });
  }

  killContainer(engineRestarted = false): void {
    if (this.box?.container === "running") this.halt(this.box, "exited", engineRestarted);
  }

  removeVolume(): void {
    if (!this.box) return;
    this.halt(this.box, "none");
    this.boxes.delete(this.row.id ?? "");
    this.owed = this.checkpoint;
  }

  cutLink(): void {
    this.link = null;
  }

  killOrchestrator(): void {
    this.paused = [];
    this.links = [];
    this.link = null;
  }

  pass(ms: number): void {
    this.now += ms;
  }

  /** `desk` finishes starting, if it was. */
  boot(): void {
    for (const box of this.boxes.values()) {
      if (box.container !== "running" || box.attempt === null || box.agent !== "none") continue;
      box.work ??= this.checkpoint;
      box.agent = "alive";
      box.journal.push({ attempt: box.attempt, event: { type: "ready" } });
    }
  }

  /** Some link, not always the newest, brings its next event. Returns whether there was one. */
  deliver(): boolean {
    const from = this.pick(this.links.filter(({ box, next }) => next < box.journal.length));
    if (!from) return false;
    const line = from.box.journal[from.next++];
    if (!line || from.epoch !== this.row.epoch) return true;
    const change = line.attempt === this.row.attempt ? sandboxChangeOf(this.row, line.event, new Date(this.now)) : null;
    if (change) this.write(change);
    return true;
  }

  // Jobs.

  startJob(): void {
    reconcileSandbox(this.world, "task").catch((error) => this.broken.push(String(error)));
  }

  startSweep(): void {
    sweepSandboxes({
      list: () => this.call(() => [...this.boxes].map(([id, box]) => ({ id, running: box.container === "running" }))),
      owners: async () => {
        await this.pause();
        return new Map(this.row.id === null ? [] : [[this.row.id, "task"]]);
      },
      remove: (id) => this.call(() => this.destroy(id)),
      wake: () => {},
    }).catch(() => {});
  }

  /** Lets one paused job go on to its next call. Returns whether there was one. */
  async step(): Promise<boolean> {
    const [resume] = this.paused.splice(Math.floor(this.random() * this.paused.length), 1);
    resume?.();
    for (let turns = 0; turns < 12; turns++) await null;
    return resume !== undefined;
  }

  private pause(): Promise<void> {
    return new Promise((resolve) => this.paused.push(resolve));
  }

  /** A call to the engine or to `desk`: it may fail, or succeed and then time out. */
  private async call<T>(effect: () => T): Promise<T> {
    await this.pause();
    const luck = this.faulty ? this.random() : 1;
    if (!this.engineUp || luck < 0.08) throw new Error("failed");
    const result = effect();
    await this.pause();
    if (luck < 0.2) throw new Error("timed out");
    return result;
  }

  private readonly world: SandboxWorld = {
    observe: async () => {
      await this.pause();
      const sandbox = this.row;
      await this.pause();
      const policy = { restartDelays: [2, 8, 30], silenceLimitMs: 30_000, idleMs: Infinity, diskBytes: Infinity };
      const times = { now: new Date(this.now), watchingSince: new Date(0) };
      const rest = { noRoom: null, idle: false, inTheWay: false, done: false, freshId: `sandbox-${++this.ids}` };
      return { sandbox, facts: { seen: this.see(sandbox.id), link: this.linkStatus(), policy, ...times, ...rest } };
    },
    perform: (effect, sandbox) => this.call(() => this.perform(effect, sandbox)),
    record: async (seen, { change }) => {
      await this.pause();
      if (seen.version === this.row.version) this.write(change);
    },
  };

  private write(change: SandboxChange): void {
    this.row = { ...this.row, ...transition(this.row, change, new Date(this.now)) };
  }

  private see(id: string | null): Observation {
    const box = this.boxes.get(id ?? "");
    if (id !== null && !this.engineUp) return { kind: "unknown", reason: "down" };
    if (!box || box.container === "none") return { kind: "absent", hasVolume: box !== undefined };
    const known = { runtimeId: `container-${id}`, outdated: false };
    if (box.container === "running") return { kind: "running", ...known };
    return { kind: "exited", ...known, exitCode: 137, outOfMemory: false, engineRestarted: box.engineRestarted };
  }

  private linkStatus(): LinkStatus {
    return this.link ? { kind: "up", attempt: this.link.box.attempt } : { kind: "down", silentMs: 0 };
  }

  private perform(effect: Effect, sandbox: SandboxRow): SandboxChange | undefined {
    const id = sandbox.id ?? "";
    const box = this.boxes.get(id);
    const linked = this.link?.box;
    if (effect === "launch") {
      const fresh: Box = {
        container: "none",
        engineRestarted: false,
        attempt: null,
        agent: "none",
        work: null,
        hasLarge: false,
        journal: [],
      };
      this.boxes.set(id, Object.assign(box ?? fresh, { container: "running" }));
      this.link = null;
    } else if (effect === "connect") {
      this.row = { ...this.row, epoch: this.row.epoch + 1 };
      this.link = null;
      if (box?.container !== "running") throw new Error("not running");
      this.link = { box, epoch: this.row.epoch };
      this.links.push({ ...this.link, next: 0 });
    } else if (effect === "assign") {
      if (!linked) throw new Error("no link");
      linked.attempt ??= sandbox.attempt;
    } else if (effect === "save") {
      if (linked?.attempt !== sandbox.attempt || linked.work === null) throw new Error("no link");
      linked.agent = "ended";
      if (this.faulty && this.random() < 0.2) throw new UserError("desk_refused", "The disk is full");
      this.checkpoint = linked.work;
      return { unsaved: linked.hasLarge ? { items: [{ path: "~/large", reason: "it is large" }], more: 0 } : null };
    } else if (effect === "destroy") this.destroy(id);
    else if (box) this.halt(box, effect === "stop" && box.container !== "none" ? "exited" : "none");
    return undefined;
  }

  private destroy(id: string): void {
    const box = this.boxes.get(id);
    if (!box) return;
    if ((box.work ?? 0) > this.checkpoint || box.hasLarge) this.broken.push(`${id} was destroyed with unsaved work`);
    this.halt(box, "none");
    this.boxes.delete(id);
  }

  private halt(box: Box, container: Box["container"], engineRestarted = false): void {
    Object.assign(box, { container, engineRestarted, attempt: null, agent: "none" });
    if (this.link?.box === box) this.link = null;
  }
}
