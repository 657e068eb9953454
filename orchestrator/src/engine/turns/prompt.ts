import { cut, type Entry, frameMessage, frameQuestion, frameStage } from "@deskhand/protocol";
import type { CallInput } from "@deskhand/protocol/link";
import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { describeAttachments, inputsOf } from "../../services/files/prompt.ts";
import { describeSecrets } from "../../services/secrets/prompt.ts";
import { findSettings } from "../../work/projects/queries.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { pageOf } from "../../work/threads/pages.ts";
import { type EntryRow, entries } from "../../work/threads/tables.ts";
import { turnBefore } from "../../work/turns/queries.ts";
import type { TurnRow } from "../../work/turns/tables.ts";
import { briefingOf } from "./rules.ts";

const DIGEST_ENTRIES = 150;
const DIGEST_LENGTH = 30_000;

/** The text of a turn's prompt, and the preamble for an agent that does not remember the turns before it. */
export async function writePrompt(db: Db, turn: TurnRow): Promise<Omit<CallInput<"prompt">, "promptId" | "agent">> {
  const task = await findTask(db, turn.taskId);
  const settings = await findSettings(db, task.projectId);
  const { rules, fill } = await briefingOf(db, task, settings);
  const messages = await db.select().from(entries).where(eq(entries.turnId, turn.id)).orderBy(entries.seq);
  const previous = await turnBefore(db, turn);

  const instructions = task.branch !== null && fill(turn.stage);
  const knowsStage = previous?.stage === turn.stage && previous.started;
  const history = previous || turn.restarted || task.forkOf ? await digestOf(db, task.id, messages) : "";
  return {
    inputs: messages.flatMap(({ detail }) => inputsOf(detail)),
    rules,
    preamble: paragraphs(history, knowsStage && instructions),
    text: paragraphs(
      turn.restarted && fill("interrupted"),
      !knowsStage && instructions,
      settings.guidelines && `Project guidelines:\n${settings.guidelines}`,
      await describeSecrets(db, task.id),
      ...messages.map(present),
      frameStage(turn.stage),
    ),
  };
}

function present({ id, text, detail }: EntryRow): string {
  if (detail.kind === "question") return frameQuestion(text);
  if (detail.kind !== "message" || detail.author === "deskhand") return `From Deskhand:\n${text}`;
  return paragraphs(
    detail.repeated && "You may have been sent this already:",
    frameMessage({ id, text }),
    describeAttachments(detail),
  );
}

/** The request that began the task and the end of its thread, within a fixed length. */
async function digestOf(db: Db, taskId: string, present: EntryRow[]): Promise<string> {
  // After a rewind to the very start, notices come before it.
  const start = (await pageOf(db, taskId, { after: 0, limit: DIGEST_ENTRIES, standing: true })).entries;
  const first = start.find(({ kind }) => kind === "message");
  const recent = (await pageOf(db, taskId, { limit: DIGEST_ENTRIES, standing: true })).entries;
  const wanted = (entry: Entry) => entry.kind !== "thought" && !present.some(({ seq }) => seq === entry.seq);
  const opening = first && wanted(first) ? [summarize(first, 8000)] : [];
  const lines: string[] = [];
  let room = DIGEST_LENGTH - (opening[0]?.length ?? 0);
  for (const entry of recent.filter((entry) => entry.seq !== first?.seq && wanted(entry)).reverse()) {
    const line = summarize(entry, entry.kind === "tool" ? 400 : 3000);
    room -= line.length;
    if (room < 0) break;
    lines.unshift(line);
  }
  const all = [...opening, ...lines];
  return all.length === 0 ? "" : `Your earlier conversation could not be reloaded. In short:\n${all.join("\n")}`;
}

function summarize(entry: Entry, limit: number): string {
  const label =
    entry.kind === "message" ? entry.author : entry.kind === "tool" ? `tool, ${entry.tool.status}` : entry.kind;
  return `[${label}] ${JSON.stringify(cut(entry.text, limit))}`;
}

export function paragraphs(...parts: (string | false)[]): string {
  return parts.filter(Boolean).join("\n\n");
}
