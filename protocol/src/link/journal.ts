import * as z from "zod";
import { Checklist, StartupRun, TurnOutcome } from "../api/tasks.ts";
import { MAX_TOOL_OUTPUT, NoticeLevel, ToolCall } from "../api/threads.ts";

/** Names an entry of the thread, so that later events can change it. Unique across attempts and journals. */
const Key = z.string().min(1).max(300);
export const MAX_SENTENCE = 8000;
const Sentence = z.string().max(MAX_SENTENCE);
const Id = z.string().max(100);

export const DeskEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("progress"), step: Sentence }),
  /** The repositories are in place and the desktop shows. The agent may still be starting. */
  z.object({ type: z.literal("ready") }),
  z.object({ type: z.literal("start_failed"), reason: Sentence }),
  /** The agent program died. */
  z.object({ type: z.literal("crashed"), reason: Sentence }),
  /** The agent has been handed the prompt. */
  z.object({ type: z.literal("turn_started"), promptId: Id }),
  /** Comes after the turn's commits are pushed and its checkpoint is stored. `changed`: the work differs from the base. */
  z.object({
    type: z.literal("turn_ended"),
    promptId: Id,
    outcome: TurnOutcome,
    reason: Sentence.nullable(),
    changed: z.boolean(),
  }),
  z.object({ type: z.literal("text"), key: Key, kind: z.enum(["reply", "thought"]), delta: z.string().max(64_000) }),
  /** The whole call as it now stands. */
  z.object({ type: z.literal("tool"), key: Key, tool: ToolCall, output: z.string().max(MAX_TOOL_OUTPUT) }),
  z.object({ type: z.literal("question"), key: Key, text: Sentence, options: z.array(z.string().max(500)).max(20) }),
  /** The agent asks to run a command. `answered` closes this too. */
  z.object({ type: z.literal("permission"), key: Key, text: Sentence }),
  /** With no message, the agent withdrew the question. */
  z.object({ type: z.literal("answered"), key: Key, messageId: Id.nullable() }),
  z.object({ type: z.literal("notice"), level: NoticeLevel, text: Sentence }),
  /** Which checkouts have been destroyed, and how. Null when all are whole again. */
  z.object({ type: z.literal("damage"), text: Sentence.nullable() }),
  z.object({ type: z.literal("startup"), run: StartupRun }),
  z.object({ type: z.literal("checklist"), checklist: Checklist, text: z.string().max(200_000) }),
  z.object({ type: z.literal("disk"), bytes: z.number().min(0).max(Number.MAX_SAFE_INTEGER) }),
]);
export type DeskEvent = z.infer<typeof DeskEvent>;

/** Numbers rise from 1 for the life of the home volume. */
export const JournalLine = z.object({
  number: z.int().min(1),
  attempt: z.int().min(0),
  /** When it happened, in milliseconds by the sandbox's clock. An older `desk` does not say. */
  at: z.number().optional(),
  event: DeskEvent,
});
export type JournalLine = z.infer<typeof JournalLine>;
