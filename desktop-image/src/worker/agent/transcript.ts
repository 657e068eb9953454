import { randomUUID } from "node:crypto";
import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { bounded } from "../../shared/plain-text.ts";
import { deferred, within } from "../../shared/waiting.ts";
import type { Emit } from "../link/keeper.ts";
import { hasBegun, merge, type ShownCall, show } from "./tool-call.ts";

/** Turns one turn's ACP updates into few and bounded events. */
export interface Transcript {
  take(update: SessionUpdate): void;
  /**
   * Sends what the agent has said so far. A tool's work can reach us ahead of the agent's report of the call, and of the
   * text before that, so `inCall` first waits a moment for the report.
   */
  catchUp(inCall: boolean): Promise<void>;
  /** Sends what is held back. Calls that are still running were interrupted. */
  close(): void;
}

interface Options {
  emit: Emit;
  /** Sees each state of a call that the thread does. */
  onCall(key: string, call: ShownCall): void;
  cancelled: AbortSignal;
}

interface Passage {
  key: string;
  kind: "reply" | "thought";
  messageId: string | undefined;
  unsent: string;
}

interface Call {
  key: string;
  state: ToolCallUpdate;
  sent?: string;
  timer?: NodeJS.Timeout | undefined;
}

const TEXT_EVERY_MS = 100;
const OUTPUT_EVERY_MS = 300;
const REPORT_WAIT_MS = 2000;
const MAX_DELTA = 60_000;

export function createTranscript({ emit, onCall, cancelled }: Options): Transcript {
  const calls = new Map<string, Call>();
  let nextReport = deferred();
  let passage: Passage | undefined;
  let textTimer: NodeJS.Timeout | undefined;

  function sendText(): void {
    clearTimeout(textTimer);
    textTimer = undefined;
    while (passage) {
      // Half of a character waits for its other half.
      const delta = passage.unsent.slice(0, MAX_DELTA).replace(/[\uD800-\uDBFF]$/, "");
      if (!delta) return;
      passage.unsent = passage.unsent.slice(delta.length);
      emit({ type: "text", key: passage.key, kind: passage.kind, delta: bounded(delta, MAX_DELTA) });
    }
  }

  function endPassage(): void {
    sendText();
    passage = undefined;
  }

  function takeText(kind: Passage["kind"], text: string, messageId: string | undefined): void {
    if (passage?.kind !== kind || passage.messageId !== messageId) {
      endPassage();
      // White space alone would make an empty entry.
      if (!text.trim()) return;
      passage = { key: randomUUID(), kind, messageId, unsent: "" };
    }
    passage.unsent += text;
    textTimer ??= setTimeout(sendText, TEXT_EVERY_MS);
  }

  function sendCall(call: Call, closing = false): void {
    clearTimeout(call.timer);
    call.timer = undefined;
    const shown = show(call.state, { cancelled: cancelled.aborted });
    if (closing && shown.tool.status === "running") shown.tool.status = "interrupted";
    const json = JSON.stringify(shown);
    if (json === call.sent) return;
    call.sent = json;
    emit({ type: "tool", key: call.key, ...shown });
    onCall(call.key, shown);
  }

  function takeCall(update: ToolCallUpdate): void {
    const known = calls.get(update.toolCallId);
    const call = known ?? { key: randomUUID(), state: update };
    call.state = merge(known?.state, update);
    calls.set(update.toolCallId, call);
    if (!hasBegun(call.state)) return;
    nextReport.resolve();
    nextReport = deferred();
    if (!call.sent) endPassage();
    const isOver = call.state.status === "completed" || call.state.status === "failed";
    if (isOver || !call.sent) sendCall(call);
    else call.timer ??= setTimeout(() => sendCall(call), OUTPUT_EVERY_MS);
    // Some models use the same id again.
    if (isOver) calls.delete(update.toolCallId);
  }

  return {
    take(update) {
      switch (update.sessionUpdate) {
        case "agent_message_chunk":
        case "agent_thought_chunk": {
          const kind = update.sessionUpdate === "agent_message_chunk" ? "reply" : "thought";
          if (update.content.type === "text") takeText(kind, update.content.text, update.messageId ?? undefined);
          return;
        }
        case "tool_call":
          return takeCall(update);
        case "tool_call_update":
          // An earlier turn's call may report its end late.
          if (calls.has(update.toolCallId)) takeCall(update);
      }
    },

    async catchUp(inCall) {
      if (inCall && ![...calls.values()].some(({ sent }) => sent))
        await within(nextReport.promise, { ms: REPORT_WAIT_MS });
      endPassage();
    },

    close() {
      endPassage();
      for (const call of calls.values()) if (call.sent) sendCall(call, true);
      calls.clear();
    },
  };
}
