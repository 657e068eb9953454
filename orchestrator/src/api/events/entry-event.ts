import type { ServerEvent } from "@deskhand/protocol";
import type { Hint } from "../../base/events/bus.ts";

/** A change of an entry, for a client that has asked for deltas or for one that has not. */
export function entryEvent({ taskId, entry, appended }: Extract<Hint, { type: "entry" }>, deltas = false): ServerEvent {
  if (!deltas || appended === undefined) return { type: "entry", taskId, entry };
  return { type: "delta", taskId, seq: entry.seq, revision: entry.revision, text: appended };
}
