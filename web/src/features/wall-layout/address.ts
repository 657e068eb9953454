import { paths } from "../../ui/navigation/paths.ts";
import { type Layout, layoutOf, MAX_COLUMNS, MAX_PANELS, type Panel, VIEWS } from "./layout.ts";

/** Such as `panels=a,b:thread,c:min&columns=2`. Ids and these marks need no escaping, which keeps it readable. */
export function queryOf({ panels, maximized, columns, widths, heights }: Layout): string {
  const marked = panels.map(({ id, view, minimized }) =>
    [id, view !== "desktop" && view, minimized && "min", id === maximized && "max"].filter(Boolean).join(":"),
  );
  return [
    `panels=${marked.join(",")}`,
    columns !== null && `columns=${columns}`,
    widths.length > 0 && `widths=${widths.join(",")}`,
    heights.length > 0 && `heights=${heights.join(",")}`,
  ]
    .filter(Boolean)
    .join("&");
}

/** Null when the query names no layout. What makes no sense in it is left out, since people edit and cut off links. */
export function readQuery(query: string): Layout | null {
  const params = new URLSearchParams(query);
  const listed = params.get("panels");
  if (listed === null) return null;
  const panels: Panel[] = [];
  let maximized: string | null = null;
  for (const [id = "", ...marks] of listed.split(",").map((item) => item.split(":"))) {
    if (!/^[\w-]{1,100}$/.test(id) || panels.some((panel) => panel.id === id)) continue;
    if (marks.includes("max")) maximized = id;
    const view = VIEWS.find((name) => marks.includes(name)) ?? "desktop";
    panels.push({ id, view, minimized: marks.includes("min") && maximized !== id });
    if (panels.length === MAX_PANELS) break;
  }
  const numbers = (name: string, most: number) => {
    const all = params.get(name)?.split(",").map(Number) ?? [];
    return all.every((number) => Number.isInteger(number) && number >= 1 && number <= most) ? all : [];
  };
  const [columns = null] = numbers("columns", MAX_COLUMNS);
  return { panels, maximized, columns, widths: numbers("widths", 10_000), heights: numbers("heights", 10_000) };
}

/** Several approaches side by side, each desktop above its diff. */
export function comparisonPath(tasks: { id: string; projectId: string; branch: string | null }[]): string {
  const ids = tasks.map(({ id }) => id);
  const layout = layoutOf(ids, tasks[0]?.branch ? "both" : "desktop");
  return paths.wall(tasks[0]?.projectId, queryOf({ ...layout, columns: ids.length <= 4 ? ids.length : 3 }));
}
