import type { PermissionDecision } from "@deskhand/protocol";
import type { EntryRow } from "../threads/tables.ts";
import type { TurnRow } from "./tables.ts";

export type TurnStep =
  | { do: "nothing" }
  | { do: "begin"; messages: EntryRow[] }
  /** The sandbox restarted under the turn, so it is prompted again: with its open question and the answer, if it had one. */
  | { do: "resume"; turn: TurnRow; exchange: EntryRow[] }
  /** `abandon` drops a turn that the sandbox restarted under, and that was to be cancelled anyway. */
  | { do: "abandon" | "prompt" | "cancel"; turn: TurnRow }
  | { do: "permit"; request: EntryRow; decision: PermissionDecision }
  | { do: "answer"; question: EntryRow; message: EntryRow };

/** What to ask of a running sandbox next, given the task's last turn and its open entries in order. */
export function decideTurn(turn: TurnRow | undefined, open: EntryRow[], attempt: number): TurnStep {
  const waiting = open.filter(({ detail, turnId }) => detail.kind === "message" && turnId === null);
  const redirects = waiting.filter(({ detail }) => detail.kind === "message" && detail.mode === "redirect");

  if (turn === undefined || turn.state === "concluded") {
    // Redirects that piled up go together, so none cuts off another. Each queued message gets a turn to itself.
    const messages = redirects.length > 0 ? redirects : waiting.slice(0, 1);
    return messages.length > 0 ? { do: "begin", messages } : { do: "nothing" };
  }
  if (turn.state === "ended") return { do: "nothing" };

  const [message] = redirects;
  const unwanted = turn.interruptWanted || message !== undefined;
  const question = open.find(({ detail }) => detail.kind === "question");
  if (!turn.interruptWanted && question && message && message.seq > question.seq) {
    if (turn.attempt === attempt) return { do: "answer", question, message };
    return { do: "resume", turn, exchange: [question, ...redirects] };
  }
  if (turn.attempt !== attempt) {
    if (unwanted) return { do: "abandon", turn };
    return question ? { do: "nothing" } : { do: "resume", turn, exchange: [] };
  }
  if (unwanted) return { do: "cancel", turn };
  for (const request of open) {
    const { detail } = request;
    if (detail.kind === "permission" && detail.decision) return { do: "permit", request, decision: detail.decision };
  }
  return turn.started ? { do: "nothing" } : { do: "prompt", turn };
}
