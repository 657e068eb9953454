import type { Stretch } from "@deskhand/protocol";
import { formatClock } from "../../data/format/format.ts";

/** Such as "Turn 2 · 14:03:22". */
export function describeMoment(stretches: Stretch[], at: number): string {
  const stretch = stretches.find(({ from, to }) => from <= at && at <= to);
  if (!stretch) return formatClock(at);
  return `Turn ${stretch.turn}${stretch.abandoned ? ", abandoned" : ""} · ${formatClock(at)}`;
}
