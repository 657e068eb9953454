import type { Checklist } from "./tasks.ts";

const ITEM = /^[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?\[([ ~xX])\](?:[ \t]+(.*))?$/s;
const FENCE = /^[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?(`{3,}|~{3,})(.*)$/s;
const MAX_CURRENT_LENGTH = 300;

/** Counts the items of a plan's `tasks.md`. `current` is the first one marked `[~]`, in progress. */
export function parseChecklist(text: string): Checklist {
  const checklist: Checklist = { done: 0, total: 0, current: null };
  for (const line of linesOutsideFences(text)) {
    const [, mark, title = ""] = ITEM.exec(line) ?? [];
    if (mark === undefined) continue;
    checklist.total++;
    if (mark === "x" || mark === "X") checklist.done++;
    if (mark === "~") checklist.current ??= Array.from(title.trim()).slice(0, MAX_CURRENT_LENGTH).join("") || null;
  }
  return checklist;
}

function* linesOutsideFences(text: string): Generator<string> {
  let open: string | null = null;
  for (const line of text.replace(/^\uFEFF/, "").split(/\r\n|\r|\n/)) {
    const [, fence, rest = ""] = FENCE.exec(line) ?? [];
    if (open !== null) {
      if (fence?.startsWith(open) && rest.trim() === "") open = null;
    } else if (fence !== undefined && !(fence.startsWith("`") && rest.includes("`"))) {
      open = fence;
    } else {
      yield line;
    }
  }
}
