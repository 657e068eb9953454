import { MessageCircleQuestion } from "lucide-react";
import type { ReactNode } from "react";
import { AskCard } from "../../ui/index.ts";
import { AnswerOptions, type Question } from "./answer-options.tsx";
import { LongText } from "./long-text.tsx";

export function QuestionEntry({ taskId, entry }: { taskId: string; entry: Question }): ReactNode {
  return (
    <AskCard open={entry.open} icon={MessageCircleQuestion} title={entry.open ? "The agent asks" : "The agent asked"}>
      <LongText markdown text={entry.text} characters={4000} lines={60} />
      {entry.open && <AnswerOptions taskId={taskId} question={entry} />}
    </AskCard>
  );
}
