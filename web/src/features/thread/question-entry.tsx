import { type Entry, threadApi } from "@deskhand/protocol";
import { MessageCircleQuestion } from "lucide-react";
import type { ReactNode } from "react";
import { useCall } from "../../data/index.ts";
import { AskCard, ErrorText } from "../../ui/index.ts";
import { LongText } from "./long-text.tsx";

export function QuestionEntry({
  taskId,
  entry,
}: {
  taskId: string;
  entry: Extract<Entry, { kind: "question" }>;
}): ReactNode {
  const answer = useCall(threadApi.say);
  return (
    <AskCard open={entry.open} icon={MessageCircleQuestion} title={entry.open ? "The agent asks" : "The agent asked"}>
      <LongText markdown text={entry.text} characters={4000} lines={60} />
      {entry.open && entry.options.length > 0 && (
        <div className="flex flex-wrap gap-1.5">
          {[...new Set(entry.options)].map((option) => (
            <button
              key={option}
              type="button"
              disabled={answer.isPending || answer.isSuccess}
              // The key is the question's, so it is answered once however many times or tabs the click comes from.
              onClick={() => answer.mutate({ task: taskId, body: { text: option, key: `answer-${entry.seq}` } })}
              className="rounded-md border border-line-strong bg-raised px-2.5 py-1 text-left font-medium shadow-xs wrap-anywhere hover:bg-hover disabled:opacity-50"
            >
              {option}
            </button>
          ))}
        </div>
      )}
      <ErrorText error={answer.error} />
    </AskCard>
  );
}
