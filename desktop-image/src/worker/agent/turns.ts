import type { StopReason } from "@agentclientprotocol/sdk";
import type { TurnOutcome } from "@deskhand/protocol";
import type { CallInput, Input } from "@deskhand/protocol/link";
import pLimit from "p-limit";
import { logFailure, reasonOf } from "../../shared/failures.ts";
import { within } from "../../shared/waiting.ts";
import type { Emit, LinkWatch } from "../link/keeper.ts";
import { LINK_WAIT_MS } from "../link/outages.ts";
import { complaintOf } from "./complaint.ts";
import type { Conversation } from "./conversation.ts";
import type { Image } from "./images.ts";
import type { Setup } from "./run.ts";
import type { ShownCall } from "./tool-call.ts";
import { createTranscript, type Transcript } from "./transcript.ts";

export interface Turns {
  prompt(prompt: Prompt): void;
  cancel(promptId: string): void;
  catchUp: Transcript["catchUp"];
}

export interface TurnDependencies {
  emit: Emit;
  link: LinkWatch;
  /** Resolves when the agent may be given a prompt. */
  conversation(setup: Setup): Promise<Conversation>;
  /** What the agent should know before the prompt's own text. */
  notes(): Promise<string[]>;
  /** Puts attachments in place, and returns notes on those that it could not. */
  fetchInputs(inputs: Input[]): Promise<string[]>;
  /** The pictures among attachments that are in place. */
  readImages?(inputs: Input[]): Promise<Image[]>;
  onCall(key: string, call: ShownCall): void;
  withdrawQuestions(): void;
  /** Checkpoints what the turn begins from. Resolves when the agent may be prompted, and never rejects. */
  begin(promptId: string): Promise<void>;
  /** Pushes and checkpoints the turn's work. Never rejects. */
  settle(promptId: string): Promise<{ changed: boolean }>;
  /** True if the program has died or been stopped. Its open turn is then for the next attempt to take up. */
  isGone(): Promise<boolean>;
  /** Ends a program that does not stop when told to. */
  giveUp(): void;
}

type Prompt = CallInput<"prompt">;

interface Ending {
  outcome: TurnOutcome;
  reason: string | null;
}

const MAX_CONTINUATIONS = 3;
const CANCEL_AGAIN_MS = 500;
const CANCEL_DEADLINE_MS = 30_000;
const CONTINUE = "The connection to the model was cut, and is back. Go on from where you were.";
const NO_IMAGES =
  "You cannot see the attached images, because this model takes none. Say so if they matter to the work.";
const INTERRUPTED: Ending = { outcome: "interrupted", reason: null };

const endings: Record<StopReason, Ending> = {
  end_turn: { outcome: "completed", reason: null },
  cancelled: INTERRUPTED,
  max_tokens: { outcome: "cut_short", reason: "The model's reply reached its limit of tokens." },
  max_turn_requests: { outcome: "cut_short", reason: "The agent reached its limit of model calls for one turn." },
  refusal: { outcome: "failed", reason: "The model refused to go on." },
};

/** Runs prompts one at a time, in order, each once. */
export function createTurns(dependencies: TurnDependencies): Turns {
  const { emit, link } = dependencies;
  const cancellers = new Map<string, AbortController>();
  const inOrder = pLimit(1);
  const unsaidNotes: string[] = [];
  let current: Transcript | undefined;

  async function exchange(
    conversation: Conversation,
    text: string,
    images: Image[],
    cancelled: AbortSignal,
  ): Promise<Ending> {
    const transcript = createTranscript({ emit, onCall: dependencies.onCall, cancelled });
    current = transcript;
    const timers: NodeJS.Timeout[] = [];
    function stop(): void {
      conversation.cancel();
      // An agent that has not yet begun the turn has nothing to cancel, and forgets that it was asked.
      timers.push(
        setInterval(conversation.cancel, CANCEL_AGAIN_MS),
        setTimeout(dependencies.giveUp, CANCEL_DEADLINE_MS),
      );
    }
    cancelled.addEventListener("abort", stop);
    try {
      const ending = endings[await conversation.prompt(text, transcript.take, images)];
      return cancelled.aborted ? INTERRUPTED : ending;
    } catch (error) {
      return cancelled.aborted ? INTERRUPTED : { outcome: "failed", reason: complaintOf(error) };
    } finally {
      cancelled.removeEventListener("abort", stop);
      for (const timer of timers) clearTimeout(timer);
      dependencies.withdrawQuestions();
      transcript.close();
      current = undefined;
    }
  }

  async function imagesFor({ agent, inputs = [] }: Prompt): Promise<Image[]> {
    const images = (await dependencies.readImages?.(inputs)) ?? [];
    if (images.length === 0 || agent.limits.images !== false) return images;
    unsaidNotes.push(NO_IMAGES);
    const text = `${agent.model} takes no images, so the agent has the attached ones only as files.`;
    emit({ type: "notice", level: "warning", text });
    return [];
  }

  async function converse(prompt: Prompt, cancelled: AbortSignal): Promise<Ending> {
    const { promptId, agent, rules, preamble, text, inputs } = prompt;
    const conversation = await within(dependencies.conversation({ choice: agent, rules }), { signal: cancelled });
    if (!conversation) return INTERRUPTED;
    if (inputs?.length)
      unsaidNotes.push(...((await within(dependencies.fetchInputs(inputs), { signal: cancelled })) ?? []));
    const images = await imagesFor(prompt);
    unsaidNotes.push(...(await dependencies.notes()));
    await within(dependencies.begin(promptId), { signal: cancelled });
    if (cancelled.aborted) return INTERRUPTED;
    const notes = unsaidNotes.splice(0).map((note) => `<note>${note}</note>`);
    let words = [conversation.unsaidRules(), conversation.isNew() ? preamble : "", ...notes, text]
      .filter(Boolean)
      .join("\n\n");

    emit({ type: "turn_started", promptId });
    for (let continued = 0; ; continued += 1) {
      const wasCut = link.watch();
      const ending = await exchange(conversation, words, continued === 0 ? images : [], cancelled);
      if (ending.outcome !== "failed" || !wasCut() || continued === MAX_CONTINUATIONS) return ending;
      if (await dependencies.isGone()) return ending;
      await within(link.up(), { ms: LINK_WAIT_MS, signal: cancelled });
      if (cancelled.aborted) return INTERRUPTED;
      words = CONTINUE;
    }
  }

  async function take(prompt: Prompt, cancelled: AbortSignal): Promise<void> {
    const { outcome, reason } = await converse(prompt, cancelled).catch(
      (error): Ending => ({ outcome: "failed", reason: reasonOf(error) }),
    );
    if (outcome !== "completed" && (await dependencies.isGone())) return;
    const { changed } = await dependencies.settle(prompt.promptId);
    emit({ type: "turn_ended", promptId: prompt.promptId, outcome, reason, changed });
  }

  return {
    prompt(prompt) {
      if (cancellers.has(prompt.promptId)) return;
      const canceller = new AbortController();
      cancellers.set(prompt.promptId, canceller);
      inOrder(() => take(prompt, canceller.signal)).catch(logFailure("A turn broke"));
    },

    catchUp: async (inCall) => current?.catchUp(inCall),

    cancel(promptId) {
      cancellers.get(promptId)?.abort();
    },
  };
}
