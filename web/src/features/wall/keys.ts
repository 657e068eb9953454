import { type Change, type Panel, VIEWS } from "../wall-layout/layout.ts";
import { grown } from "./grid.ts";

const RESIZE_STEP = 15;

export interface Grid {
  shown: Panel[];
  maximized: boolean;
  widths: number[];
  heights: number[];
}

type Key = Pick<KeyboardEvent, "key" | "code" | "shiftKey" | "altKey">;

/** What a key does on a focused panel. No letter is a command by itself, since letters go to the panel's agent. */
export function commandFor(
  { key, code, shiftKey, altKey }: Key,
  id: string,
  { shown, maximized, widths, heights }: Grid,
): { change?: Change; focus: string } | null {
  const index = shown.findIndex((panel) => panel.id === id);
  const columns = widths.length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[key];
  const staying = (change: Change) => ({ change, focus: id });
  const leaving = (change: Change) => ({ change, focus: (shown[index + 1] ?? shown[index - 1])?.id ?? id });

  if (step !== undefined && altKey && shiftKey) {
    const amount = Math.sign(step) * RESIZE_STEP;
    return key === "ArrowLeft" || key === "ArrowRight"
      ? staying({ do: "resize", widths: grown(widths, index % columns, amount) })
      : staying({ do: "resize", heights: grown(heights, Math.floor(index / columns), amount) });
  }
  if (step !== undefined && !altKey) {
    const to = shown[index + step]?.id ?? id;
    return shiftKey ? staying({ do: "move", id, to }) : { focus: to };
  }
  if (key === " ") {
    const next = VIEWS.indexOf(shown[index]?.view ?? "desktop") + (shiftKey ? -1 : 1);
    return staying({ do: "show", id, view: VIEWS.at(next % VIEWS.length) ?? "desktop" });
  }
  if (key === "Enter") return staying({ do: maximized ? "restore" : "maximize", id });
  if (key === "Escape" && maximized) return staying({ do: "restore", id });
  if (altKey && code === "KeyM") return leaving({ do: "minimize", id });
  return key === "Delete" ? leaving({ do: "remove", id }) : null;
}
