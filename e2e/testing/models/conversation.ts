import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Entry, type Task, type Usage, usageApi } from "@deskhand/protocol";
import { expect } from "@playwright/test";
import type { TestServer } from "../server.ts";
import type { TestTask } from "../task.ts";

/** On a busy processor a model takes many minutes to read an agent's prompt. This only bounds a hang. */
export const SLOW_MS = 40 * 60_000;

/** A teal PNG of 3×2. */
const PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAMAAAACCAIAAAASFvFNAAAAD0lEQVR4nGNgaGiAIjgLADkUBgEQX91EAAAAAElFTkSuQmCC";

/** Adds the server on this address as the provider `local`. */
export function connect(server: TestServer, url: string, model: string) {
  return server.cli(["provider", "add", "openai-compatible", "--name", "local", "--base-url", url, "--model", model]);
}

/** Waits for the end of the turn, and gives the task with what its thread has gained since an entry. */
export async function ending(task: TestTask, since = 0): Promise<Task & { entries: Entry[]; notices: string }> {
  // Nobody would answer a model that asks something.
  const isOver = ({ settled, needs }: Task) => settled || needs?.kind === "question";
  await expect.poll(async () => isOver(await task.show()), { timeout: SLOW_MS, intervals: [500] }).toBe(true);
  const entries = (await task.thread()).filter(({ seq }) => seq > since);
  const notices = entries.flatMap(({ kind, text }) => (kind === "notice" ? text : [])).join("\n");
  return { ...(await task.show()), entries, notices };
}

/** Waits until the model has begun a reply after this entry. */
export async function replying(task: TestTask, since: number): Promise<void> {
  const hasBegun = async () => (await task.thread()).some(({ seq, kind }) => seq > since && kind === "reply");
  await expect.poll(hasBegun, { timeout: SLOW_MS, intervals: [100] }).toBe(true);
}

export function sendPicture({ server, id }: TestTask): Promise<Entry> {
  const picture = join(server.folder, "picture.png");
  writeFileSync(picture, Buffer.from(PICTURE, "base64"));
  return server.json("task", "say", id, "What colour is this?", "--attach", picture);
}

export async function usageOf({ server, id }: TestTask): Promise<Usage> {
  return (await server.api.call(usageApi.task, { task: id })).usage;
}
