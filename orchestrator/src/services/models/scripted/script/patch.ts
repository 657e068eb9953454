import type { Action } from "./steps.ts";

const marked = (mark: string, text: string) =>
  text
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => mark + line);

/** A write or an edit as Codex takes it. It replaces only whole lines. */
export function patchOf(action: Extract<Action, { path: string }>): string {
  const change =
    action.kind === "write"
      ? [`*** Add File: ${action.path}`, ...marked("+", action.content)]
      : [`*** Update File: ${action.path}`, "@@", ...marked("-", action.before), ...marked("+", action.after)];
  return ["*** Begin Patch", ...change, "*** End Patch"].join("\n");
}
