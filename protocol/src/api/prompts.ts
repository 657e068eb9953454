import * as z from "zod";
import { may, route } from "./route.ts";
import { Stage } from "./tasks.ts";

/** The prompts that a project can replace. Each is a file in `orchestrator/prompts`. */
export const StagePrompt = z.enum(["context", "planning", "implementing", "interrupted", "conflict", "general"]);
export type StagePrompt = z.infer<typeof StagePrompt>;

export const promptApi = {
  list: route({
    method: "GET",
    path: "/prompts",
    summary: "Show the built-in prompts",
    access: may("read", "installation"),
    response: z.record(StagePrompt, z.string()),
  }),
};

export interface PersonMessage {
  id: string;
  text: string;
}

/** The closing mark repeats the id, which is made after the text is written, so no text can end its own frame. */
export function frameMessage({ id, text }: PersonMessage): string {
  return `<person-message id="${id}">\n${text}\n</person-message id="${id}">`;
}

/** The messages that people wrote, out of a whole prompt. */
export function readMessages(prompt: string): PersonMessage[] {
  const frames = prompt.matchAll(/<person-message id="([\w-]+)">\n([\s\S]*?)\n<\/person-message id="\1">/g);
  return [...frames].map(([, id = "", text = ""]) => ({ id, text }));
}

/** A question that outlasted its sandbox. The next message is its answer. */
export function frameQuestion(question: string): string {
  return `You asked this, and the answer follows: ${JSON.stringify(question)}`;
}

export function frameStage(stage: Stage): string {
  return `<task-stage>${stage}</task-stage>`;
}

/** A prompt ends with its stage, so the last mark is the true one. */
export function readStage(prompt: string): Stage | undefined {
  return Stage.safeParse([...prompt.matchAll(/<task-stage>(\w+)<\/task-stage>/g)].at(-1)?.[1]).data;
}
