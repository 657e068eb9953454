import { type Entry, threadApi } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { useAllowed, useCall } from "../../data/index.ts";
import { ErrorText } from "../../ui/index.ts";

export type Question = Extract<Entry, { kind: "question" }>;

/** An open question's options. Each is shown whole, since two may differ only in their last word. */
export function AnswerOptions({ taskId, question }: { taskId: string; question: Question }): ReactNode {
  const answer = useCall(threadApi.say);
  const mayWork = useAllowed("work");
  if (question.options.length === 0) return null;
  return (
    <>
      <div className="flex flex-wrap gap-1.5">
        {[...new Set(question.options)].map((option) => (
          <button
            key={option}
            type="button"
            disabled={!mayWork || answer.isPending || answer.isSuccess}
            // The key is the question's, so it is answered once however many times or tabs the click comes from.
            onClick={() => answer.mutate({ task: taskId, body: { text: option, key: `answer-${question.seq}` } })}
            className="rounded-md border border-line-strong bg-raised px-2.5 py-1 text-left font-medium shadow-xs wrap-anywhere hover:bg-hover disabled:opacity-50"
          >
            {option}
          </button>
        ))}
      </div>
      <ErrorText error={answer.error} />
    </>
  );
}
