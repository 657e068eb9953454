import type { Entry } from "@deskhand/protocol";

/** As git prints an author. */
const ADDRESS = /<[^<>\s@]{1,200}@[^<>\s]{1,200}>/g;

/** An entry as a view-only link shows it: `git log` must not give people's mail addresses away. */
export function forLink(entry: Entry): Entry {
  if (entry.kind !== "tool") return entry;
  const hide = (text: string) => text.replace(ADDRESS, "<…>");
  return { ...entry, text: hide(entry.text), tool: { ...entry.tool, title: hide(entry.tool.title) } };
}
