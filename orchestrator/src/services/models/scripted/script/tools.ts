import { posix } from "node:path";
import { programFor } from "./code-mode.ts";
import type { Conversation, Tool, ToolCall } from "./conversation.ts";
import { patchOf } from "./patch.ts";
import type { Action } from "./steps.ts";

export type ToolUse = Action | { kind: "read"; path: string } | { kind: "wait"; session: number };

/** OpenCode takes any time limit, and the others ten minutes at most. */
const shellTimeoutMs = (tool: Tool) => (tool.name === "bash" ? 60 : 10) * 60 * 1000;
const YIELD_MS = 30_000;
const DIRECTORY = /(?:working directory: |working in the directory: |<cwd>|workspace directories:\W*- )(\/[^\n<]*)/i;

/** What agents call each tool. */
const names = {
  shell: ["bash", "shell", "run_shell_command", "exec_command"],
  wait: ["write_stdin", "wait"],
  read: ["read", "read_file"],
  write: ["write", "write_file"],
  edit: ["edit", "replace"],
};

function findTool(tools: Tool[], use: ToolUse): Tool | undefined {
  if (use.kind !== "tool") return tools.find((tool) => names[use.kind].includes(tool.name.toLowerCase()));
  // An agent puts its MCP server's name before each of that server's tools.
  return tools.find(({ name }) => name === use.name) ?? tools.find(({ name }) => name.endsWith(`_${use.name}`));
}

/** Some agents take only absolute paths. They name their working directory before the first reply. */
function absolute(path: string, { turns }: Conversation): string {
  const opening = turns.filter(({ role }) => role === "system" || role === "user");
  const directory = opening.map(({ text }) => DIRECTORY.exec(text)?.[1]?.trim()).find(Boolean);
  if (!directory) return path;
  const home = /^\/home\/[^/]+/.exec(directory)?.[0];
  return posix.resolve(directory, home && path.startsWith("~/") ? home + path.slice(1) : path);
}

/** The arguments under every spelling that agents use. A tool gets those that its schema has. */
function spellings(
  use: Exclude<ToolUse, { kind: "tool" }>,
  tool: Tool,
  conversation: Conversation,
): Record<string, unknown> {
  if (use.kind === "wait") return { session_id: use.session, cell_id: `${use.session}`, yield_time_ms: YIELD_MS };
  if (use.kind === "shell") {
    return {
      command: use.command,
      cmd: use.command,
      yield_time_ms: YIELD_MS,
      description: use.command.slice(0, 200),
      timeout: shellTimeoutMs(tool),
    };
  }
  const path = absolute(use.path, conversation);
  const file = { filePath: path, file_path: path, path };
  if (use.kind === "read") return file;
  if (use.kind === "write") return { ...file, content: use.content };
  return {
    ...file,
    instruction: "Replace the text",
    oldString: use.before,
    old_string: use.before,
    newString: use.after,
    new_string: use.after,
  };
}

/** Undefined when the agent offers no such tool. */
export function callFor(id: string, use: ToolUse, conversation: Conversation): ToolCall | undefined {
  const tool = findTool(conversation.tools, use);
  const offers = (wanted: string) => conversation.tools.some(({ name }) => name === wanted);
  if (!tool && (use.kind === "shell" || use.kind === "write" || use.kind === "edit")) {
    const action = use.kind === "shell" ? use : { ...use, path: absolute(use.path, conversation) };
    if (offers("exec")) return { id, name: "exec", input: { input: programFor(action) } };
    if (action.kind !== "shell" && offers("exec_command")) {
      return callFor(id, { kind: "shell", command: `apply_patch <<'END'\n${patchOf(action)}\nEND` }, conversation);
    }
  }
  if (!tool) return undefined;
  if (use.kind === "tool") return { id, name: tool.name, input: use.input };
  const known = Object.entries(spellings(use, tool, conversation)).filter(([name]) => tool.parameters.includes(name));
  return { id, name: tool.name, input: Object.fromEntries(known) };
}
