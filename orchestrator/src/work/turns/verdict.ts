import type { TurnOutcome } from "@deskhand/protocol";
import { inWords } from "./durations.ts";
import type { Nudge, TurnRow } from "./tables.ts";

/** How the agent says that its turn ended. */
export interface Word {
  outcome: TurnOutcome;
  reason: string | null;
}

export type Verdict = { nudge: Nudge } | (Word & { retryAt?: Date });

type Standing = Pick<TurnRow, "lastRequest" | "nudges" | "interruptWanted" | "retries"> & {
  /** The turn has neither a word nor a call of a tool. */
  blank: boolean;
};

/** How often one turn is told to go on. The gateway's patience ends an outage first, unless the server restarts. */
const MAX_NUDGES: Record<Nudge, number> = { length: 3, unfinished: 3, empty: 3, outage: 50 };

const INTERRUPTED: Word = { outcome: "interrupted", reason: null };
const CUT_SHORT = `The model's reply reached its limit of length ${MAX_NUDGES.length + 1} times. Raise its output limit in Settings → Models or ask for less at once, then send a message to go on.`;
const UNFINISHED = "The agent stopped before the model had finished its reply. Send a message to go on.";
const EMPTY = "The model's replies were empty. Reword the request, or choose another model.";

/**
 * Decides a turn's one outcome, or that it goes on. Agents report a provider's error or a cut reply as a normal end,
 * so what the gateway saw of the last request overrides their word. It never makes a failure a success.
 */
export function judge(word: Word, turn: Standing, retryDelaysMs: number[], now: number): Verdict {
  if (word.outcome === "interrupted") return INTERRUPTED;
  const verdict = weigh(word, turn, retryDelaysMs, now);
  // A person who has asked for the end does not want it to go on, now or later.
  return turn.interruptWanted && ("nudge" in verdict || verdict.retryAt) ? INTERRUPTED : verdict;
}

function weigh(word: Word, turn: Standing, delaysMs: number[], now: number): Verdict {
  const { lastRequest: last, nudges, retries, blank } = turn;
  const goOn = (nudge: Nudge) => nudges.filter((each) => each === nudge).length < MAX_NUDGES[nudge] && { nudge };
  const failed = (reason: string): Word => ({ outcome: "failed", reason });
  switch (last?.state) {
    case "length":
      return goOn("length") || { outcome: "cut_short", reason: CUT_SHORT };
    case "asked":
      return goOn("unfinished") || failed(word.reason ?? UNFINISHED);
    case "garbled":
      return goOn("unfinished") || failed(`${last.text} Send a message to try again, or choose another model.`);
    case "stop":
      // A model may end in silence after its tools. With none, the server may have dropped a call that it could not read.
      return blank && !last.side && word.outcome === "completed" ? goOn("empty") || failed(EMPTY) : word;
    case "calls":
      // The model still waits for its tool, as when an agent stops at a denied command.
      return word.outcome === "completed" ? INTERRUPTED : word;
    case "refused":
      return failed(last.text);
    case "failing":
    case "given_up": {
      const onward = last.state === "failing" && goOn("outage");
      const delay = delaysMs[retries];
      if (onward) return onward;
      if (delay === undefined) return failed(`${last.text} Deskhand gave up. Send a message to try again.`);
      const wait = Math.max(delay, last.notBefore - now);
      const then = `The task tries again by itself after ${inWords(wait)} (${retries + 1} of ${delaysMs.length}), or when you send a message.`;
      return { ...failed(`${last.text} ${then}`), retryAt: new Date(now + wait) };
    }
    default:
      return word;
  }
}
