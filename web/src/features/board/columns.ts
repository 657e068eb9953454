import type { Stage, Task, WipLimits } from "@deskhand/protocol";
import { hasWords } from "../../data/format/format.ts";
import { hasEnded } from "../../data/stages.ts";

export interface ColumnSpec {
  stage: Stage;
  hint: string;
  limit?: keyof WipLimits;
}

export const COLUMNS: readonly ColumnSpec[] = [
  { stage: "backlog", hint: "Tasks wait here until they start" },
  { stage: "planning", hint: "The agent writes a plan", limit: "planning" },
  { stage: "plan_review", hint: "You comment or approve" },
  { stage: "implementing", hint: "The agent writes the code", limit: "implementation" },
  { stage: "code_review", hint: "You comment or merge", limit: "review" },
  { stage: "done", hint: "Merged work" },
];

export const CANCELLED: ColumnSpec = { stage: "cancelled", hint: "Nothing was cancelled" };

export function isOpen(task: Task): boolean {
  return !task.trial && !hasEnded(task);
}

/** Open tasks stand in the order they were added, so cards stay put as they change. Closed ones are newest first. */
export function cardsOf(tasks: readonly Task[], stage: Stage): Task[] {
  const cards = tasks.filter((task) => task.stage === stage && !task.trial);
  return cards.sort((a, b) => (isOpen(a) ? a.number - b.number : b.number - a.number));
}

export function matches(task: Task, search: string): boolean {
  return hasWords(`#${task.number} ${task.title}`, search);
}

export interface Place {
  column: number;
  row: number;
}

export type Direction = "up" | "down" | "left" | "right";

/** Where an arrow key leads, given how many cards each column shows. Empty columns are passed over. */
export function step(sizes: readonly number[], from: Place, direction: Direction): Place {
  const within = (column: number, row: number) => ({
    column,
    row: Math.max(0, Math.min(row, (sizes[column] ?? 1) - 1)),
  });
  if (direction === "up" || direction === "down") return within(from.column, from.row + (direction === "up" ? -1 : 1));
  const by = direction === "left" ? -1 : 1;
  let column = from.column + by;
  while (sizes[column] === 0) column += by;
  return sizes[column] === undefined ? from : within(column, from.row);
}
