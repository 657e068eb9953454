import { randomUUID } from "node:crypto";
import { PermissionDecision } from "@deskhand/protocol";
import type { CallInput, DeskEvent } from "@deskhand/protocol/link";
import { bounded } from "../../shared/plain-text.ts";
import { deferred, within } from "../../shared/waiting.ts";
import type { Emit } from "../link/keeper.ts";
import type { Transcript } from "./transcript.ts";

export interface Questions {
  /** Waits as long as it takes. Undefined means that the question was withdrawn. */
  ask(text: string, options: string[], signal: AbortSignal): Promise<string | undefined>;
  askPermission(command: string, signal: AbortSignal): Promise<PermissionDecision | undefined>;
  answer(answer: CallInput<"answer">): void;
  withdrawAll(): void;
  /** The sandbox is about to stop. The questions that this cuts off stay open in the thread, to be answered later. */
  outlast(): void;
}

/** For a sandbox that no person attends: each question is withdrawn as it is asked. */
export const NOBODY: Questions = {
  ask: async () => undefined,
  askPermission: async () => undefined,
  answer() {},
  withdrawAll() {},
  outlast() {},
};

/** `catchUp` resolves when what led up to a question is in the journal. */
export function createQuestions(emit: Emit, catchUp: Transcript["catchUp"]): Questions {
  let stopping = false;
  const open = new Map<string, (text: string | undefined) => void>();

  async function put(event: Extract<DeskEvent, { type: "question" | "permission" }>, signal: AbortSignal) {
    const { key } = event;
    const answer = deferred<string | undefined>();
    open.set(key, answer.resolve);
    // Leave is asked before its call begins.
    await catchUp(event.type === "question");
    if (open.has(key)) emit(event);
    const given = await within(answer.promise, { signal });
    open.delete(key);
    // Left open in the thread, it would be offered every later message, and take none.
    const outlasts = stopping && event.type === "question";
    if (given === undefined && !outlasts) emit({ type: "answered", key, messageId: null });
    return given;
  }

  return {
    ask(text, options, signal) {
      const shown = options.slice(0, 20).map((option) => bounded(option, 500));
      return put({ type: "question", key: randomUUID(), text: bounded(text, 8000), options: shown }, signal);
    },

    async askPermission(command, signal) {
      const cut = `Only part of this command of ${command.length} characters is shown. The rest would run too.\n\n`;
      const text = command.length > 8000 ? cut + bounded(command, 7800) : command;
      const given = await put({ type: "permission", key: randomUUID(), text: bounded(text, 8000) }, signal);
      return PermissionDecision.safeParse(given).data;
    },

    answer({ key, messageId, text }) {
      const resolve = open.get(key);
      if (!resolve) return;
      open.delete(key);
      emit({ type: "answered", key, messageId });
      resolve(text);
    },

    withdrawAll() {
      for (const resolve of open.values()) resolve(undefined);
      open.clear();
    },

    outlast() {
      stopping = true;
    },
  };
}
