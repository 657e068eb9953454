import type { ProjectSettings } from "@deskhand/protocol";

type Variable = ProjectSettings["variables"][number];

export function splitList(text: string, separator: RegExp): string[] {
  return [...new Set(text.split(separator).map((item) => item.trim()))].filter(Boolean);
}

/** An empty field is no limit. */
export function limitOf(text: string): number | null {
  return text.trim() === "" ? null : Number(text);
}

/** The variables in a pasted `.env`. Null when any line is something else, so that nothing is dropped unseen. */
export function readVariables(text: string): Variable[] | null {
  const variables: Variable[] = [];
  for (const line of text.split(/\r?\n/).map((each) => each.trim())) {
    if (line === "" || line.startsWith("#")) continue;
    const match = /^(?:export\s+)?([A-Za-z_]\w*)\s*=\s*(?:"([^"\\]*)"|'([^']*)'|([^"'\s].*?|))(?:\s+#.*)?$/.exec(line);
    if (!match?.[1]) return null;
    variables.push({ name: match[1], value: match[2] ?? match[3] ?? match[4] ?? "" });
  }
  return variables.length > 0 ? variables : null;
}
