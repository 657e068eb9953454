import type { Stretch } from "@deskhand/protocol";

type Range = Pick<Stretch, "from" | "to">;

/** Lays a task's time along a bar, from 0 to 1. Work takes room by its length, and a gap takes little, however long. */
export interface Scale {
  from: number;
  to: number;
  placeOf(at: number): number;
  timeAt(place: number): number;
  /** The moment that lies this much work later, or earlier, with the gaps left out. */
  step(at: number, ms: number): number;
}

/** The most room, as a share of the work's, that one gap takes and that all take together. */
const GAP_SHARE = { one: 0.015, all: 0.15 };

/** The value in `to` that lies where this one does in `from`. Neither list falls. */
function translate(value: number, from: number[], to: number[]): number {
  const next = from.findIndex((edge) => edge > value);
  if (next <= 0) return to.at(next) ?? 0;
  const [low = 0, high = 0] = from.slice(next - 1, next + 1);
  const [start = 0, end = 0] = to.slice(next - 1, next + 1);
  return start + ((end - start) * (value - low)) / (high - low);
}

/** How far along each edge lies, when no gap counts for more than `widestGap`. Every second length is a gap's. */
function distances(edges: number[], widestGap: number): number[] {
  let sum = 0;
  return edges.map((edge, index) => {
    const length = edge - (edges[index - 1] ?? edge);
    sum += index % 2 === 0 ? Math.min(length, widestGap) : length;
    return sum;
  });
}

export function scaleOf(stretches: Range[]): Scale {
  const edges = stretches.flatMap(({ from, to }) => [from, to]);
  const worked = distances(edges, 0);
  const share = Math.min(GAP_SHARE.one, GAP_SHARE.all / stretches.length);
  const along = distances(edges, (worked.at(-1) ?? 0) * share);
  const places = along.map((distance) => distance / (along.at(-1) || 1));
  return {
    from: edges[0] ?? 0,
    to: edges.at(-1) ?? 0,
    placeOf: (at) => translate(at, edges, places),
    timeAt: (place) => Math.round(translate(place, places, edges)),
    step: (at, ms) => Math.round(translate(translate(at, edges, worked) + ms, worked, edges)),
  };
}
