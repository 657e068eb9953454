import { applyDelta, type Entry, type ServerEvent } from "@deskhand/protocol";

/** An unbroken run of a thread's entries: all that the page holds of it. */
export interface Excerpt {
  entries: Entry[];
  /** Whether the thread goes on before the first entry, and after the last. */
  older: boolean;
  newer: boolean;
}

export const MAX_ENTRIES = 300;

/** In order, each entry once, at its highest revision. */
export function merge(entries: Entry[], incoming: Entry[]): Entry[] {
  const bySeq = new Map(entries.map((entry) => [entry.seq, entry]));
  for (const entry of incoming) {
    const known = bySeq.get(entry.seq);
    if (!known || known.revision < entry.revision) bySeq.set(entry.seq, entry);
  }
  return [...bySeq.values()].sort((a, b) => a.seq - b.seq);
}

/** Takes in live entries, except those that would leave a gap. */
function absorb(excerpt: Excerpt, live: Entry[]): Excerpt {
  const first = excerpt.older ? (excerpt.entries[0]?.seq ?? 0) : 0;
  const last = excerpt.newer ? (excerpt.entries.at(-1)?.seq ?? 0) : Number.POSITIVE_INFINITY;
  return {
    ...excerpt,
    entries: merge(
      excerpt.entries,
      live.filter(({ seq }) => seq >= first && seq <= last),
    ),
  };
}

export type LiveEvent = Extract<ServerEvent, { type: "entry" | "delta" }>;

/** The excerpt after a live event, or null if that shows an earlier one to have been missed. */
export function advance(excerpt: Excerpt, event: LiveEvent): Excerpt | null {
  if (event.type === "entry") return absorb(excerpt, [event.entry]);
  const { seq } = event;
  const known = excerpt.entries.findLast((entry) => entry.seq === seq);
  if (!known) return excerpt.newer || seq < (excerpt.entries.at(-1)?.seq ?? 0) ? excerpt : null;
  const grown = applyDelta(known, event);
  return grown && absorb(excerpt, [grown]);
}

export function trim(excerpt: Excerpt, keep: "oldest" | "newest"): Excerpt {
  if (excerpt.entries.length <= MAX_ENTRIES) return excerpt;
  return keep === "newest"
    ? { ...excerpt, entries: excerpt.entries.slice(-MAX_ENTRIES), older: true }
    : { ...excerpt, entries: excerpt.entries.slice(0, MAX_ENTRIES), newer: true };
}
