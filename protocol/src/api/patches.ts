export type Side = "old" | "new";

export interface DiffLine {
  kind: "context" | "added" | "removed";
  text: string;
  old: number | null;
  new: number | null;
  /** The file ends here, with no line break. */
  unterminated: boolean;
}

export interface Hunk {
  header: string;
  lines: DiffLine[];
}

export interface Patch {
  hunks: Hunk[];
  modeChange: { from: string; to: string } | null;
  truncated: boolean;
}

/** Reads one file's unified diff. The server may cut a huge patch short, which strict parsers refuse. */
export function parsePatch(text: string, truncated = false): Patch {
  const hunks: Hunk[] = [];
  let lines: DiffLine[] | undefined;
  let oldLine = 0;
  let newLine = 0;
  for (const line of text.split("\n")) {
    const start = line.startsWith("@@") ? /^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@/.exec(line) : null;
    if (start) {
      oldLine = Number(start[1]);
      newLine = Number(start[2]);
      lines = [];
      hunks.push({ header: line, lines });
    } else if (line.startsWith("diff --git ")) {
      // A file that became a link, or the reverse, has two sections.
      lines = undefined;
    } else if (lines) {
      const common = { text: line.slice(1), unterminated: false };
      const last = lines.at(-1);
      if (line[0] === " ") lines.push({ ...common, kind: "context", old: oldLine++, new: newLine++ });
      else if (line[0] === "-") lines.push({ ...common, kind: "removed", old: oldLine++, new: null });
      else if (line[0] === "+") lines.push({ ...common, kind: "added", old: null, new: newLine++ });
      else if (line[0] === "\\" && last) last.unterminated = true;
    }
  }
  const [, from, to] = /\nold mode (\d+)\nnew mode (\d+)/.exec(text) ?? [];
  return { hunks, modeChange: from && to ? { from, to } : null, truncated };
}
