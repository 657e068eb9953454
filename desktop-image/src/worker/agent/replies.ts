import type { SessionUpdate } from "@agentclientprotocol/sdk";
import type { AgentDescriptor } from "@deskhand/protocol";

export interface Replies {
  take(update: SessionUpdate): void;
  /** The error that the agent gave as its last words, if it did. */
  failure(): string | undefined;
}

/** Keeps an error out of a turn's reply. Text that looks like one is held, and is passed on if the agent goes on. */
export function screenReplies(
  { looksLikeFailure }: Pick<AgentDescriptor, "looksLikeFailure">,
  passOn: (update: SessionUpdate) => void,
): Replies {
  const held: { update: SessionUpdate; text: string }[] = [];
  return {
    take(update) {
      if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") {
        const { text } = update.content;
        if (looksLikeFailure?.({ text, messageId: update.messageId ?? undefined }))
          return void held.push({ update, text });
      }
      if (/^(agent_|tool_call$)/.test(update.sessionUpdate))
        for (const earlier of held.splice(0)) passOn(earlier.update);
      passOn(update);
    },
    failure: () => held.at(-1)?.text.trim(),
  };
}
