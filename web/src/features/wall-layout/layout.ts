export const MAX_PANELS = 25;
export const MAX_COLUMNS = 5;
export const VIEWS = ["desktop", "thread", "changes", "both"] as const;
export type View = (typeof VIEWS)[number];

export interface Panel {
  id: string;
  view: View;
  minimized: boolean;
}

export interface Layout {
  panels: Panel[];
  maximized: string | null;
  /** Null picks the number that shows the desktops largest. */
  columns: number | null;
  /** The columns' and rows' shares, 100 being an even one. Ignored unless there is one for each. */
  widths: number[];
  heights: number[];
}

export type Change =
  | { do: "add"; ids: string[]; view?: View }
  | { do: "remove" | "minimize" | "restore" | "maximize"; id: string }
  | { do: "show"; id: string; view: View }
  | { do: "show-all"; view: View }
  | { do: "move"; id: string; to: string }
  | { do: "columns"; columns: number | null }
  | { do: "resize"; widths?: number[]; heights?: number[] };

export const EMPTY: Layout = { panels: [], maximized: null, columns: null, widths: [], heights: [] };

export function layoutOf(ids: string[], view: View = "desktop"): Layout {
  return changed(EMPTY, { do: "add", ids, view });
}

export function changed(layout: Layout, change: Change): Layout {
  const { panels, maximized } = layout;
  const patched = (id: string, patch: Partial<Panel>) =>
    panels.map((panel) => (panel.id === id ? { ...panel, ...patch } : panel));
  const unless = (id: string) => (maximized === id ? null : maximized);
  switch (change.do) {
    case "add": {
      const ids = [...new Set(change.ids)].filter((id) => !panels.some((panel) => panel.id === id));
      const added = ids.map((id) => ({ id, view: change.view ?? "desktop", minimized: false }));
      return { ...layout, panels: [...panels, ...added].slice(0, MAX_PANELS), maximized: null };
    }
    case "remove":
      return { ...layout, panels: panels.filter(({ id }) => id !== change.id), maximized: unless(change.id) };
    case "minimize":
      return { ...layout, panels: patched(change.id, { minimized: true }), maximized: unless(change.id) };
    case "restore":
      return { ...layout, panels: patched(change.id, { minimized: false }), maximized: null };
    case "maximize":
      if (!panels.some(({ id }) => id === change.id)) return layout;
      return { ...layout, panels: patched(change.id, { minimized: false }), maximized: change.id };
    case "show":
      return { ...layout, panels: patched(change.id, { view: change.view }) };
    case "show-all":
      return { ...layout, panels: panels.map((panel) => ({ ...panel, view: change.view })) };
    case "move": {
      const moved = panels.find(({ id }) => id === change.id);
      const place = panels.findIndex(({ id }) => id === change.to);
      if (!moved || place < 0) return layout;
      return { ...layout, panels: panels.filter((panel) => panel !== moved).toSpliced(place, 0, moved) };
    }
    case "columns":
      return { ...layout, columns: change.columns, widths: [], heights: [] };
    case "resize":
      return { ...layout, widths: change.widths ?? layout.widths, heights: change.heights ?? layout.heights };
  }
}

export function shownIn({ panels, maximized }: Layout): Panel[] {
  return panels.filter(({ id, minimized }) => (maximized === null ? !minimized : id === maximized));
}
