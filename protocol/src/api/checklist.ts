import * as z from "zod";
import type { Checklist } from "./tasks.ts";

const ITEM = /^[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?\[([ ~xX])\](?:[ \t]+(.*))?$/s;
const FENCE = /^[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?(`{3,}|~{3,})(.*)$/s;
const MAX_TITLE_LENGTH = 300;

export const ChecklistItem = z.object({ state: z.enum(["open", "active", "done"]), title: z.string() });
export type ChecklistItem = z.infer<typeof ChecklistItem>;

/** The items of a plan's `tasks.md`. One that is marked `[~]` is `active`, in progress. */
export function checklistItems(text: string): ChecklistItem[] {
  return [...linesOutsideFences(text)].flatMap((line): ChecklistItem[] => {
    const [, mark, title = ""] = ITEM.exec(line) ?? [];
    if (mark === undefined) return [];
    const state = mark === " " ? "open" : mark === "~" ? "active" : "done";
    return [{ state, title: Array.from(title.trim()).slice(0, MAX_TITLE_LENGTH).join("") }];
  });
}

/** Counts the items. `current` is the first one in progress. */
export function parseChecklist(text: string): Checklist {
  const items = checklistItems(text);
  return {
    done: items.filter(({ state }) => state === "done").length,
    total: items.length,
    current: items.find(({ state, title }) => state === "active" && title)?.title ?? null,
  };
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
