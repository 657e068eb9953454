import { createHash } from "node:crypto";
import { frameMessage, frameQuestion, type PersonMessage, readMessages, readStage } from "@deskhand/protocol";
import type { Conversation, Ending, Move, Speech, Turn } from "./conversation.ts";
import {
  closingReply,
  type Finished,
  malformedReply,
  NOTHING_LEFT,
  noToolReply,
  overlongReply,
  PROSE_REPLY,
  recallReply,
  SIDE_REPLY,
} from "./replies.ts";
import { demandsReading, runningSession, wasInterrupted } from "./results.ts";
import { type Action, type Phase, readScript, type ScriptLine } from "./steps.ts";
import { callFor, type ToolUse } from "./tools.ts";

/** `key` names a step for good: it is the same whenever its message is sent. */
type KeyedLine = ScriptLine & { key: string };

const reply = (speech: Speech[], ending: Ending = { kind: "stop" }): Move => ({ kind: "reply", speech, ending });
const atOnce = (text: string): Speech => ({ text, seconds: 0 });

/** The model's next move. It keeps no state: what has been done is read from the conversation. */
export function decide(conversation: Conversation): Move {
  // Agents ask for titles and summaries with no tools.
  if (conversation.tools.length === 0) return reply([atOnce(SIDE_REPLY)]);

  const { messages, since } = newestMessages(conversation.turns);
  const lines: KeyedLine[] = [];
  for (const message of messages) {
    const script = readScript(message.text);
    if ("malformed" in script) return reply([atOnce(malformedReply(script.malformed))]);
    const name = createHash("sha256").update(message.id).digest("hex").slice(0, 12);
    for (const [index, line] of script.steps.entries()) lines.push({ ...line, key: `step_${name}_${index}` });
  }
  if (lines.length === 0) return reply([atOnce(PROSE_REPLY)]);

  const phase = phaseOf(conversation.turns);
  const wasTold = (text?: string) => !text || since.some((turn) => turn.role === "user" && turn.text.includes(text));
  const due = lines.filter((line) => (line.phase === null || line.phase === phase) && wasTold(line.awaits));
  return advance(due, conversation, since);
}

function advance(lines: KeyedLine[], conversation: Conversation, since: Turn[]): Move {
  const results = resultsByKey(conversation.turns);
  const wasSaid = listenTo(since);
  const finished: Finished[] = [];
  let speech: Speech[] = [];

  for (const { step, key, line } of lines) {
    if (step.kind === "look" || step.kind === "recall") {
      const seen = step.kind === "look" ? (conversation.look?.() ?? "") : recallReply(conversation.turns, step.text);
      if (!wasSaid(seen)) speech.push(atOnce(seen));
      continue;
    }
    if (step.kind === "fail") return step;
    if (step.kind === "cut" || step.kind === "hang") return reply(speech, step);
    if (step.kind === "length") {
      const parts = Math.min(step.times, since.length + 1);
      const next = Array.from({ length: parts }, (_, index) => overlongReply(index + 1)).find((part) => !wasSaid(part));
      if (next) return reply([...speech, atOnce(next)], { kind: "length" });
      continue;
    }
    if (step.kind === "say") {
      if (!wasSaid(step.text)) speech.push({ text: step.text, seconds: step.seconds });
      continue;
    }
    const next = lateAnswerTo(step, since) ?? progressOf(step, key, results);
    if ("result" in next) {
      finished.push({ action: step, result: next.result });
      speech = [];
      continue;
    }
    // The conversation only grows, so its length makes the id new when a step is issued again.
    const call = callFor(`${next.key}_${conversation.turns.length}`, next.use, conversation);
    return call ? reply(speech, { kind: "call", call }) : reply([...speech, atOnce(noToolReply(line, step))]);
  }

  if (speech.length > 0) return reply(speech);
  const closing = finished.length > 0 && lines.at(-1)?.step.kind !== "say" ? closingReply(finished) : undefined;
  return reply([atOnce(closing && !wasSaid(closing) ? closing : NOTHING_LEFT)]);
}

/** The answer to a question that a sleep cut off comes in a prompt, and not as the tool's result. */
function lateAnswerTo(action: Action, turns: Turn[]): { result: string } | undefined {
  if (action.kind !== "tool" || action.name !== "ask_person") return undefined;
  const frame = frameQuestion(String(action.input.question));
  const prompt = turns.findLast(({ role, text }) => role === "user" && text.includes(frame))?.text;
  const [answer] = prompt ? readMessages(prompt.slice(prompt.indexOf(frame))) : [];
  return answer && { result: answer.text };
}

function progressOf(
  action: Action,
  key: string,
  results: Map<string, string[]>,
): { result: string } | { key: string; use: ToolUse } {
  const all = results.get(key) ?? [];
  const session = runningSession(all.at(-1) ?? "");
  if (session !== undefined) return { key, use: { kind: "wait", session } };
  const answers = all.filter((result) => !wasInterrupted(action, result) && runningSession(result) === undefined);
  const result = answers.at(-1);
  if (result === undefined) return { key, use: action };
  if (answers.length > 1 || !("path" in action) || !demandsReading(action, result)) return { result };
  const readKey = `${key}r`;
  return results.has(readKey) ? { key, use: action } : { key: readKey, use: { kind: "read", path: action.path } };
}

/** The messages of the newest turn that has any, and the turns since the first of them was first sent. */
function newestMessages(turns: Turn[]): { messages: PersonMessage[]; since: Turn[] } {
  const framed = turns.map((turn) => (turn.role === "user" ? lastPromptOf(turn.text) : []));
  const messages = framed.findLast((found) => found.length > 0) ?? [];
  const first = framed.findIndex((found) => found.some(({ id }) => id === messages[0]?.id));
  return { messages, since: turns.slice(first + 1) };
}

/** An agent may merge prompts that got no reply into one text. Each ends with its stage, outside any message's frame. */
function lastPromptOf(text: string): PersonMessage[] {
  let prompt: PersonMessage[] = [];
  let end = 0;
  for (const message of readMessages(text)) {
    const frame = frameMessage(message);
    const start = text.indexOf(frame, end);
    if (readStage(text.slice(end, start))) prompt = [];
    prompt.push(message);
    end = start + frame.length;
  }
  return prompt;
}

function phaseOf(turns: Turn[]): Phase {
  const stage = turns.map((turn) => (turn.role === "user" ? readStage(turn.text) : undefined)).findLast(Boolean);
  return stage === "planning" || stage === "plan_review" ? "planning" : "implementing";
}

function resultsByKey(turns: Turn[]): Map<string, string[]> {
  const results = new Map<string, string[]>();
  for (const turn of turns) {
    if (turn.role !== "result") continue;
    const key = turn.callId.replace(/_\d+$/, "");
    results.set(key, [...(results.get(key) ?? []), turn.text]);
  }
  return results;
}

/** Answers, for texts in the script's order, whether the model has already said each in full. */
function listenTo(turns: Turn[]): (text: string) => boolean {
  const said = `\n\n${turns.flatMap((turn) => (turn.role === "assistant" ? [turn.text.trim()] : [])).join("\n\n")}\n\n`;
  let cursor = 0;
  return (text) => {
    const paragraph = `\n\n${text.trim()}`;
    const at = said.indexOf(`${paragraph}\n\n`, cursor);
    if (at >= 0) cursor = at + paragraph.length;
    return at >= 0;
  };
}
