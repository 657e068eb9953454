import type { RefObject } from "react";
import { takesKeys } from "../../ui/use-shortcuts.ts";
import { useWindowEvent } from "../../ui/use-window-event.ts";
import { type Direction, step } from "./columns.ts";

const directions: Record<string, Direction> = {
  ArrowUp: "up",
  ArrowDown: "down",
  ArrowLeft: "left",
  ArrowRight: "right",
  k: "up",
  j: "down",
};

/** Arrow keys move the focus from card to card, starting with the first. */
export function useCardKeys(board: RefObject<HTMLElement | null>): void {
  useWindowEvent("keydown", (event) => {
    const direction = directions[event.key];
    const { target } = event;
    if (!direction || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!(target instanceof HTMLElement) || takesKeys(target)) return;
    const columns = [...(board.current?.querySelectorAll("[data-column]") ?? [])].map((column) => [
      ...column.querySelectorAll<HTMLElement>("[data-card]"),
    ]);
    const focused = (card: HTMLElement) => card.closest("li")?.contains(target);
    const column = columns.findIndex((cards) => cards.some(focused));
    const from = { column, row: columns[column]?.findIndex(focused) ?? 0 };
    const to = step(
      columns.map((cards) => cards.length),
      from,
      column < 0 ? "right" : direction,
    );
    columns[to.column]?.[to.row]?.focus();
    event.preventDefault();
  });
}
