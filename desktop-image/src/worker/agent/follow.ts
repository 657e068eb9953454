import { readFile, stat } from "node:fs/promises";
import { relative, resolve } from "node:path";
import type { ToolCall } from "@deskhand/protocol";
import { ignore } from "../../shared/failures.ts";
import { bounded, plain, tailOf } from "../../shared/plain-text.ts";
import type { Editor } from "../desktop/editor.ts";
import type { Terminal } from "../desktop/terminal.ts";
import type { ShownCall } from "./tool-call.ts";

type Diff = ToolCall["diffs"][number];

const MAX_OPENED_BYTES = 2 * 1024 * 1024;
const MAX_SHOWN_AT_ONCE = 6000;
const [PROMPT, BOLD, DIM, RED, RESET] = ["35", "1", "90", "31", "0"].map((code) => `\x1b[${code}m`);

/** Shows the agent's work on the desktop: commands in the terminal, and edits in Zed. */
export function createFollower(
  { editor, terminal }: { editor: Pick<Editor, "reveal">; terminal: Pick<Terminal, "show"> },
  directory: string,
): (key: string, call: ShownCall) => void {
  const shownOutput = new Map<string, string>();

  function showCommand(key: string, { tool, output }: ShownCall): void {
    const before = shownOutput.get(key);
    if (before === undefined) terminal.show(`${PROMPT}$${RESET} ${BOLD}${bounded(plain(tool.title), 1000)}${RESET}\n`);
    const added = tailOf(newPart(before ?? "", output), MAX_SHOWN_AT_ONCE);
    terminal.show(added);
    shownOutput.set(key, output);
    if (tool.status === "running") return;
    shownOutput.delete(key);
    const mark = tool.status === "completed" ? "" : `${RED}✗ ${tool.status}${RESET}\n`;
    terminal.show(`${output === "" || output.endsWith("\n") ? "" : "\n"}${mark}\n`);
  }

  async function showEdit(diff: Diff): Promise<void> {
    const path = resolve(directory, diff.path);
    const file = await stat(path);
    if (!file.isFile() || file.size > MAX_OPENED_BYTES) return;
    const text = await readFile(path, "utf8");
    if (!text.includes("\0")) editor.reveal(path, changedLine(text, diff));
  }

  return (key, call) => {
    const { tool } = call;
    if (tool.kind === "execute") return showCommand(key, call);
    if (tool.status === "running") return;
    const subject = tool.title.startsWith(`${directory}/`) ? relative(directory, tool.title) : tool.title;
    const line = plain(`${tool.kind === "other" ? "" : `${tool.kind} `}${subject}`).replaceAll("\n", " ");
    terminal.show(`${tool.status === "completed" ? `${DIM}·` : `${RED}✗`} ${line.slice(0, 200)}${RESET}\n`);
    // The file may be gone already.
    for (const diff of tool.diffs) showEdit(diff).catch(ignore);
  };
}

/** What a later view of some output adds to an earlier one. A long output's view is only a window on its end. */
export function newPart(earlier: string, later: string): string {
  if (later.startsWith(earlier)) return later.slice(earlier.length);
  const seam = earlier.slice(-200);
  const at = later.lastIndexOf(seam);
  return at < 0 ? `\n${later}` : later.slice(at + seam.length);
}

/** The first line that an edit changed, counted from 1. A diff may hold the whole file or only the replaced part. */
export function changedLine(file: string, { before, after }: Pick<Diff, "before" | "after">): number {
  const [text = "", old = "", edited = ""] = [file, before ?? "", after].map((part) => part.replaceAll("\r\n", "\n"));
  const start = text.indexOf(edited);
  if (start < 0) return 1;
  let same = 0;
  while (same < edited.length && edited[same] === old[same]) same += 1;
  return text.slice(0, start + same).split("\n").length;
}
