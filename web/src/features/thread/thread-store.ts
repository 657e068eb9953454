import type { Entry } from "@deskhand/protocol";
import type { EventSocket, SocketEvent } from "../../data/event-socket.ts";
import { advance, type Excerpt, type LiveEvent, merge, trim } from "./excerpt.ts";

export type Direction = "latest" | "older" | "newer";
export type LoadPage = (query: {
  before?: number;
  after?: number;
  limit?: number;
}) => Promise<{ entries: Entry[]; more: boolean }>;
type Events = Pick<EventSocket, "state" | "subscribe" | "follow">;

/** How many entries are loaded on each side of the focus. */
const AROUND = 40;

export interface ThreadState {
  excerpt: Excerpt | null;
  loading: Direction | null;
  failure: { direction: Direction; error: unknown } | null;
}

/** One task's thread as the page knows it: pages from the API, joined with live entries. */
export class ThreadStore {
  state: ThreadState = { excerpt: null, loading: null, failure: null };
  /** Whether the reader is at the end. It decides which end of a long excerpt is let go. */
  atEnd = true;
  /** While it is set, "latest" loads the entries around this one instead. */
  focus: number | null = null;
  #following = false;
  /** Events that arrive during a load, which its reply may or may not include. */
  #overtaking: LiveEvent[] | null = null;
  #loads = 0;
  readonly #listeners = new Set<() => void>();

  constructor(
    private readonly taskId: string,
    private readonly events: Events,
    private readonly loadPage: LoadPage,
  ) {}

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  /** Keeps the thread current until the returned function is called. */
  start(): () => void {
    this.#following = false;
    const unsubscribe = this.events.subscribe((event) => this.#receive(event));
    const unfollow = this.events.follow(this.taskId);
    if (this.events.state === "lost") void this.load("latest");
    return () => {
      unsubscribe();
      unfollow();
    };
  }

  holds(seq: number): boolean {
    const { entries = [], older = true, newer = true } = this.state.excerpt ?? {};
    return (!older || seq >= (entries[0]?.seq ?? Number.NaN)) && (!newer || seq <= (entries.at(-1)?.seq ?? Number.NaN));
  }

  /** A drag asks faster than pages load, so a load that is under way ends first. */
  focusOn(seq: number | null): void {
    this.focus = seq;
    const { excerpt, loading } = this.state;
    if (seq !== null && excerpt && loading !== "latest" && !this.holds(seq)) void this.load("latest");
  }

  async load(direction: Direction): Promise<void> {
    const from = this.state.excerpt;
    const { loading, failure } = this.state;
    // Until the latest entries have loaded, those held may be stale, and nothing can be joined to them.
    if (direction !== "latest" && (loading || !from || failure?.direction === "latest")) return;
    const load = ++this.#loads;
    const { focus } = this;
    this.#overtaking = [];
    this.#set({ loading: direction, failure: null });
    try {
      let excerpt: Excerpt | null = await this.#extend(direction === "latest" ? null : from, direction);
      if (load !== this.#loads) return;
      for (const event of this.#overtaking) excerpt &&= advance(excerpt, event);
      if (!excerpt) return this.load("latest");
      this.#set({ excerpt: trim(excerpt, direction === "older" ? "oldest" : "newest"), loading: null });
    } catch (error) {
      if (load !== this.#loads) return;
      this.#set({ loading: null, failure: { direction, error } });
    }
    this.#overtaking = null;
    if (focus !== this.focus) this.focusOn(this.focus);
  }

  async #extend(from: Excerpt | null, direction: Direction): Promise<Excerpt> {
    if (!from && this.focus !== null) {
      const [before, after] = await Promise.all([
        this.loadPage({ before: this.focus + 1, limit: AROUND }),
        this.loadPage({ after: this.focus, limit: AROUND }),
      ]);
      return { entries: merge(before.entries, after.entries), older: before.more, newer: after.more };
    }
    if (!from) {
      const { entries, more } = await this.loadPage({});
      return { entries, older: more, newer: false };
    }
    const query = direction === "older" ? { before: from.entries[0]?.seq } : { after: from.entries.at(-1)?.seq };
    const { entries, more } = await this.loadPage(query);
    return { ...from, entries: merge(from.entries, entries), [direction]: more };
  }

  #receive(event: SocketEvent): void {
    const { excerpt, loading, failure } = this.state;
    if (event.type === "connection") {
      this.#following = false;
      // With no socket, a thread that stands still is better than none.
      if (event.state === "lost" && !excerpt && !loading) void this.load("latest");
    } else if (event.type === "following" && !this.#following && event.taskIds.includes(this.taskId)) {
      this.#following = true;
      void this.load("latest");
    } else if (event.type === "changed" && event.topic === "thread" && event.id === this.taskId) {
      void this.load("latest");
    } else if ((event.type === "entry" || event.type === "delta") && event.taskId === this.taskId) {
      this.#overtaking?.push(event);
      if (!excerpt) return;
      const next = advance(excerpt, event);
      if (next) this.#set({ excerpt: trim(next, this.atEnd ? "newest" : "oldest") });
      else if (loading !== "latest" && failure?.direction !== "latest") void this.load("latest");
    }
  }

  #set(change: Partial<ThreadState>): void {
    this.state = { ...this.state, ...change };
    for (const listener of this.#listeners) listener();
  }
}
