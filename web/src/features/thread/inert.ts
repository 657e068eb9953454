import type { Entry } from "@deskhand/protocol";

/** An entry with nothing to press or download. A kind that is not named here is shown as its text. */
export function inert(entry: Entry): Entry {
  const { seq, revision, createdAt, text } = entry;
  switch (entry.kind) {
    case "reply":
    case "thought":
    case "tool":
    case "notice":
      return entry;
    case "message":
      return { ...entry, attachments: [] };
    case "question":
      return { ...entry, options: [] };
    default:
      return {
        seq,
        revision,
        createdAt,
        kind: "notice",
        level: "info",
        text: entry.kind === "output" ? `Saved ${text}` : text,
      };
  }
}
