import { storable } from "../../base/db/text.ts";
import { conflict } from "../../base/errors.ts";
import type { LockedTask } from "../../work/aggregate/lock.ts";
import { rename } from "../../work/aggregate/task.ts";
import { titleOf } from "../../work/tasks/naming.ts";
import { noteSteering } from "../../work/tasks/steering.ts";
import { changeEntry, openEntries } from "../../work/threads/entries.ts";
import { markUnindexed } from "../../work/threads/indexed.ts";

/**
 * Rewrites the first message of a task that has not started, which is then its editor's. Its attachments stay, and a
 * title taken from it follows.
 */
export async function rewritePrompt(task: LockedTask, prompt: string): Promise<void> {
  const open = await openEntries(task.tx, task.id);
  const first = open.find(({ detail }) => detail.kind === "message" && detail.author === "person");
  if (first?.detail.kind !== "message")
    throw conflict("no_prompt", "The task has no prompt left to edit. Send it a message instead.");
  const text = storable(prompt);
  if (text === first.text) return;
  await changeEntry(task, first, { text, detail: { ...first.detail, by: task.unit.by.person ?? first.detail.by } });
  await noteSteering(task.unit, task.id);
  await markUnindexed(task);
  if ((await task.read()).title === titleOf(first.text)) await rename(task, titleOf(prompt));
}
