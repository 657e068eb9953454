import type { RequestPermissionRequest, RequestPermissionResponse, ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { PermissionDecision } from "@deskhand/protocol";
import pLimit from "p-limit";
import type { Questions } from "./questions.ts";
import { commandOf, merge } from "./tool-call.ts";

/** Answers one turn's requests for permission. */
export interface Permissions {
  /** A request may carry only its call's id, so calls are remembered until they end. */
  see(call: ToolCallUpdate): void;
  decide(request: RequestPermissionRequest, withdrawn: AbortSignal): Promise<RequestPermissionResponse>;
  permits(command: string, withdrawn: AbortSignal): Promise<boolean>;
  /** The turn is cancelled or over: what is waiting, and what comes later, is answered as cancelled. */
  close(): void;
}

const CANCELLED: RequestPermissionResponse = { outcome: { outcome: "cancelled" } };

/** The sandbox is the boundary, so all is allowed at once, except commands in a project that `asks`. */
export function createPermissions(questions: Pick<Questions, "askPermission">, asks: boolean): Permissions {
  const calls = new Map<string, ToolCallUpdate>();
  const closed = new AbortController();
  // One at a time, so that allowing the rest of the turn covers those that wait.
  const inOrder = pLimit(1);
  let isFree = !asks;

  /** Undefined when the request is withdrawn. */
  function ask(command: string, withdrawn: AbortSignal): Promise<PermissionDecision | undefined> {
    const signal = AbortSignal.any([withdrawn, closed.signal]);
    return inOrder(async () => {
      if (signal.aborted) return undefined;
      if (isFree) return "allow";
      const decision = await questions.askPermission(command, signal);
      isFree = decision === "allow_turn";
      return decision;
    });
  }

  return {
    permits: async (command, withdrawn) => ((await ask(command, withdrawn)) ?? "deny") !== "deny",

    see(call) {
      if (call.status === "completed" || call.status === "failed") calls.delete(call.toolCallId);
      else calls.set(call.toolCallId, merge(calls.get(call.toolCallId), call));
    },

    async decide({ toolCall, options }, withdrawn) {
      const known = calls.get(toolCall.toolCallId);
      const rawInput = Object.assign({}, known?.rawInput, toolCall.rawInput);
      const command = commandOf({ ...merge(known, toolCall), rawInput });
      const decision = command === undefined ? "allow" : await ask(command, withdrawn);
      if (!decision || closed.signal.aborted) return CANCELLED;
      const kinds = decision === "deny" ? ["reject_once", "reject_always"] : ["allow_once", "allow_always"];
      const [option] = kinds.flatMap((wanted) => options.filter(({ kind }) => kind === wanted));
      return option ? { outcome: { outcome: "selected", optionId: option.optionId } } : CANCELLED;
    },

    close: () => closed.abort(),
  };
}
