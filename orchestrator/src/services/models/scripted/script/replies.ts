import { plural } from "@deskhand/protocol";
import type { Turn } from "./conversation.ts";
import { failureOf } from "./results.ts";
import type { Action } from "./steps.ts";

export interface Finished {
  action: Action;
  result: string;
}

const LISTED = 12;

export const SIDE_REPLY = "Scripted task";

export const NOTHING_LEFT = "No steps are left to run in this stage.";

export const PROSE_REPLY = [
  "I am the **scripted model**, so I cannot understand prose. I run each line that starts with `$ ` as a shell command, such as `$ ls -la`.",
  "For real work, connect a model in **Settings → Models** (Anthropic, OpenAI, or any OpenAI-compatible address such as Ollama), then choose it in the project's settings.",
].join("\n\n");

/** Inline code that no text can break out of. */
function code(text: string): string {
  const short = text.length > 100 ? `${text.slice(0, 100).replace(/[\ud800-\udbff]$/, "")}…` : text;
  const fence = "`".repeat(Math.max(0, ...(short.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return fence.length > 1 ? `${fence} ${short} ${fence}` : `\`${short}\``;
}

function describe(action: Action): string {
  if (action.kind === "shell") return code(action.command);
  return action.kind === "tool" ? `call ${code(action.name)}` : `${action.kind} ${code(action.path)}`;
}

export function malformedReply({ line, source, usage }: { line: number; source: string; usage: string }): string {
  return `I ran nothing, because line ${line} is not a valid step: ${code(source)}. Write it as ${code(usage)}.`;
}

export function noToolReply(line: number, action: Action): string {
  return `I stopped at line ${line} (${describe(action)}), because the agent offers no such tool.`;
}

/** A digest of the thread has no tool results, so this tells it from the agent's own conversation. */
export function recallReply(turns: Turn[], text: string): string {
  const known = turns.some((turn) => turn.role === "result" && turn.text.includes(text));
  return `${known ? "A tool" : "No tool"} has told me ${code(text)}.`;
}

export function closingReply(finished: Finished[]): string {
  const steps = finished.map(({ action, result }) => ({ action, result, failure: failureOf(action, result) }));
  const failed = steps.filter((step) => step.failure);
  const shown = steps.length > LISTED ? failed.slice(0, LISTED) : steps;
  const lines = shown.map(({ action, result, failure }) => {
    if (failure) return `- ${describe(action)} **failed**: ${code(failure)}`;
    const asked = action.kind === "tool" && action.name === "ask_person";
    return asked ? `- asked, and was told ${code(result.replace(/\s+/g, " "))}` : `- ${describe(action)}`;
  });
  const count = `Ran ${plural(steps.length, "step")}`;
  return [failed.length ? `${count}; ${failed.length} failed.` : `${count}.`, lines.join("\n")].join("\n\n").trim();
}

export function overlongReply(part: number): string {
  return `Part ${part} of this reply runs to its limit of length.`;
}
