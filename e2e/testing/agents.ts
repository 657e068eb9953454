import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { agents, CUSTOM_AGENT, type Entry } from "@deskhand/protocol";
import type { TestTask } from "./task.ts";

/** Agents change their prompts, tools and requests by the model's name. These are two current ones for each. */
const realModels: Record<string, [string, string]> = {
  opencode: ["deepseek-v4-pro", "glm-5.2"],
  "claude-code": ["claude-opus-5-5", "claude-sonnet-5-5"],
  codex: ["gpt-6.2-sol", "gpt-6.1-terra"],
  "gemini-cli": ["gemini-3.1-pro-preview", "gemini-3.8-flash"],
  "qwen-code": ["qwen3.8-max", "qwen3-coder-plus"],
};

export const realAgents = agents
  .filter(({ name }) => name !== CUSTOM_AGENT)
  .map(({ name, label, formats: [format] }) => {
    const models = realModels[name];
    if (!models) throw new Error(`Name two real models for ${label}.`);
    return { name, label, format, models };
  });

/** A teal PNG of 3×2. */
const PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAMAAAACCAIAAAASFvFNAAAAD0lEQVR4nGNgaGiAIjgLADkUBgEQX91EAAAAAElFTkSuQmCC";

/** Sends a message, and gives what the thread gained by the end of its turn. */
export async function turn(task: TestTask, ...steps: string[]): Promise<Entry[]> {
  return since(task, await task.say(steps.join("\n")));
}

export async function since(task: TestTask, start: Pick<Entry, "seq">): Promise<Entry[]> {
  await task.settled();
  return (await task.thread()).filter(({ seq }) => seq > start.seq);
}

export const calls = (entries: Entry[]) => entries.flatMap((entry) => (entry.kind === "tool" ? [entry.tool] : []));
export const said = (entries: Entry[]) =>
  entries.flatMap(({ kind, text }) => (kind === "reply" ? [text] : [])).join("\n");

/** Attaches the picture to a message that asks the model what it sees. */
export async function showPicture(task: TestTask): Promise<Entry[]> {
  const picture = join(task.server.folder, "picture.png");
  writeFileSync(picture, Buffer.from(PICTURE, "base64"));
  return since(task, await task.server.json("task", "say", task.id, "@look", "--attach", picture));
}
