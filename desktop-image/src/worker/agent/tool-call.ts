import type { ToolCallUpdate, ToolKind } from "@agentclientprotocol/sdk";
import { cut, MAX_DIFF_SIDE, MAX_TOOL_OUTPUT, type ToolCall } from "@deskhand/protocol";
import * as z from "zod";
import { bounded, plain, tailOf } from "../../shared/plain-text.ts";

/** A call as the thread and the desktop show it. */
export interface ShownCall {
  tool: ToolCall;
  output: string;
}

const Text = z.string().optional().catch(undefined);
const Input = z.object({
  command: z
    .union([z.string(), z.array(z.string()).transform((words) => words.join(" "))])
    .optional()
    .catch(undefined),
  filePath: Text,
  content: Text,
  url: Text,
  selector: Text,
  keys: Text,
  script: Text,
  description: Text,
});
type Input = z.infer<typeof Input>;

/** ACP has no field for a command's status, so this is where OpenCode puts it. Null means that it was cut off. */
const Exit = z.object({ metadata: z.object({ exit: z.int().nullable() }) });

/** Codex sends a command's output in pieces, beside the call. */
const Piece = z.object({ terminal_output_delta: z.object({ data: z.string() }) });
/** It also reports an MCP call as a command, with these as its input and output. */
const McpInput = z.object({ server: z.string(), tool: z.string(), arguments: z.unknown() });
const McpOutput = z.object({ result: z.object({ content: z.array(z.object({ text: z.string().optional() })) }) });

const OUR_SERVER = /^(mcp__)?desk(_+|: )| \(desk MCP Server\).*$/s;
/** Claude Code wraps output as Markdown code. */
const FENCED = /^(`{3,})\w*\n(.*)\n\1$/s;

/** How our shell ends the output of a command that failed. */
const SAID_STATUS = /(^|\n)\[exit code \d+\]\s*$/;

const MAX_REASON = 200;

const kinds: Partial<Record<ToolKind, ToolCall["kind"]>> = {
  execute: "execute",
  edit: "edit",
  delete: "edit",
  move: "edit",
  read: "read",
  search: "search",
  fetch: "fetch",
};

/** An update carries only what has changed. */
export function merge(call: ToolCallUpdate | undefined, update: ToolCallUpdate): ToolCallUpdate {
  const changed = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
  const merged: ToolCallUpdate = { ...call, ...Object.fromEntries(changed), toolCallId: update.toolCallId };
  const piece = Piece.safeParse(update._meta).data?.terminal_output_delta.data;
  if (piece !== undefined) {
    const text = tailOf((call ? outputOf(call) : "") + piece, 4 * MAX_TOOL_OUTPUT);
    return { ...merged, content: [{ type: "content", content: { type: "text", text } }] };
  }
  // The reason why a command was cut off comes in place of its output, which is worth more.
  const losesOutput = merged.kind === "execute" && update.status === "failed" && outputOf(merged).length < MAX_REASON;
  if (call?.content && losesOutput && !outputOf(merged).includes(outputOf(call).trim())) {
    merged.content = [...call.content, ...(update.content ?? [])];
  }
  return merged;
}

/** False while the model is still writing the call's arguments. */
export function hasBegun({ status, kind, rawInput }: ToolCallUpdate): boolean {
  // Gemini CLI never tells the arguments.
  if ((status ?? "pending") !== "pending" || rawInput === undefined) return true;
  return kind === "execute" ? Boolean(Input.safeParse(rawInput).data?.command) : Object.keys(rawInput ?? {}).length > 0;
}

/** What a call would run, or undefined if it is no command. One that does not say what it is counts as a command. */
export function commandOf(call: ToolCallUpdate): string | undefined {
  const { command } = Input.safeParse(call.rawInput).data ?? {};
  if (call.kind && call.kind !== "execute" && !command) return undefined;
  return command || call.title || "A command that the agent did not name";
}

export function show(call: ToolCallUpdate, { cancelled }: { cancelled: boolean }): ShownCall {
  const mcp = McpInput.safeParse(call.rawInput).data;
  const input = Input.safeParse(mcp ? mcp.arguments : call.rawInput).data ?? {};
  const isMcp = mcp !== undefined || (call.kind !== "execute" && OUR_SERVER.test(call.title ?? ""));
  const kind = (isMcp ? undefined : call.kind && kinds[call.kind]) ?? "other";
  const text = outputOf(call);
  const status = statusOf(call, text, cancelled);
  return {
    tool: {
      title: bounded(titleOf(call, kind, input), 4000),
      kind,
      status,
      diffs: (status === "completed" ? diffsOf(call, kind, input) : []).slice(0, 4).map(({ path, before, after }) => ({
        path: bounded(path, 4096),
        before: before === null ? null : bounded(before, MAX_DIFF_SIDE),
        after: bounded(after, MAX_DIFF_SIDE),
      })),
    },
    output: bounded(plain(cut(text, 4 * MAX_TOOL_OUTPUT)), MAX_TOOL_OUTPUT),
  };
}

function titleOf({ title, content }: ToolCallUpdate, kind: ToolCall["kind"], input: Input): string {
  if (kind === "execute" && input.command) return input.command;
  if ((kind === "edit" || kind === "read") && input.filePath) return input.filePath;
  const edited = content?.flatMap((part) => (part.type === "diff" ? [part.path] : [])) ?? [];
  if (kind === "edit" && edited.length > 0) return [...new Set(edited)].join(", ");
  const name = title?.replace(OUR_SERVER, "") || "Tool";
  const subject = kind === "other" ? (input.url ?? input.selector ?? input.keys ?? input.script) : undefined;
  return subject ? `${name} ${subject}` : name;
}

function statusOf({ kind, status, rawOutput }: ToolCallUpdate, output: string, cancelled: boolean): ToolCall["status"] {
  if (status !== "completed" && status !== "failed") return "running";
  const exit = Exit.safeParse(rawOutput).data?.metadata.exit;
  const mayHaveFailed = kind === "execute" && exit === undefined && (cancelled || SAID_STATUS.test(output.slice(-40)));
  if (status === "completed" && !mayHaveFailed && (exit === undefined || exit === 0)) return "completed";
  return cancelled ? "interrupted" : "failed";
}

function outputOf({ content, rawInput, rawOutput }: ToolCallUpdate): string {
  const parts =
    content?.flatMap((part) => (part.type === "content" && part.content.type === "text" ? [part.content.text] : [])) ??
    McpOutput.safeParse(rawOutput).data?.result.content.flatMap(({ text }) => text ?? []) ??
    [];
  // Until there is output, Claude Code shows the command's description in its place.
  const description = Input.safeParse(rawInput).data?.description;
  return parts
    .filter((text) => text !== description)
    .map((text) => text.replace(FENCED, "$2"))
    .join("\n");
}

function diffsOf({ content }: ToolCallUpdate, kind: ToolCall["kind"], input: Input): ToolCall["diffs"] {
  const diffs = (content ?? []).flatMap((part) =>
    part.type === "diff" ? [{ path: part.path, before: part.oldText ?? null, after: part.newText }] : [],
  );
  if (diffs.length > 0 || kind !== "edit" || !input.filePath || input.content === undefined) return diffs;
  // A file that is written whole comes with no diff.
  return [{ path: input.filePath, before: null, after: input.content }];
}
