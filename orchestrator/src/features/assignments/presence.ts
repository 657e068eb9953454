import type { Person, ServerEvent } from "@deskhand/protocol";

/** One page of a person's. */
export interface Watcher {
  person: Person;
  send(event: Extract<ServerEvent, { type: "watching" }>): void;
}

/** Who has which task open. It is in memory alone, and a page hears nothing of it until someone else is there. */
export interface Presence {
  /** Replaces the tasks that the page has open, each of which its person may read. None, once it has closed. */
  watch(watcher: Watcher, taskIds: string[]): void;
  of(taskId: string): Person[];
}

export function createPresence(): Presence {
  const byTask = new Map<string, Set<Watcher>>();
  const byWatcher = new WeakMap<Watcher, Set<string>>();

  function of(taskId: string): Person[] {
    const people = new Map(Array.from(byTask.get(taskId) ?? [], ({ person }) => [person.id, person]));
    return [...people.values()];
  }

  function move(watcher: Watcher, taskId: string, comes: boolean): void {
    const before = of(taskId).length;
    const pages = byTask.get(taskId) ?? new Set();
    if (comes) byTask.set(taskId, pages.add(watcher));
    else if (pages.delete(watcher) && pages.size === 0) byTask.delete(taskId);
    const people = of(taskId);
    if (Math.max(before, people.length) < 2) return;
    // A person's further page changes nothing for the others.
    const told = people.length !== before ? pages : comes ? [watcher] : [];
    for (const page of told) page.send({ type: "watching", taskId, people });
  }

  return {
    of,
    watch(watcher, taskIds) {
      const [was, now] = [byWatcher.get(watcher) ?? new Set<string>(), new Set(taskIds)];
      byWatcher.set(watcher, now);
      for (const taskId of was) if (!now.has(taskId)) move(watcher, taskId, false);
      for (const taskId of now) if (!was.has(taskId)) move(watcher, taskId, true);
    },
  };
}
