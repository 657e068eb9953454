import { type Discussion, describePlace, type Task } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { DiscussionCard } from "../comments/discussion-card.tsx";
import { DraftCard } from "../comments/draft-card.tsx";
import type { Drafts } from "../comments/use-drafts.ts";
import type { PlanDraft } from "./plan-section.tsx";

function Quote({ file, quote }: { file: string; quote: string }): ReactNode {
  if (quote === "") return <code>{file}</code>;
  return (
    <q title={`${file}: ${quote}`} className="truncate border-l-2 border-amber-500 pl-2">
      {quote}
    </q>
  );
}

interface Props {
  task: Task;
  drafts: Drafts<PlanDraft>;
  discussions: Discussion[];
}

/** Beside the plan: the person's own drafts, and then what has been posted. */
export function PlanComments({ task, drafts, discussions }: Props): ReactNode {
  if (drafts.shown.length + discussions.length === 0) return null;
  return (
    <section
      aria-label={discussions.length > 0 ? "Comments" : "Draft comments"}
      className="flex max-h-[45%] shrink-0 flex-col gap-2 overflow-y-auto border-t bg-canvas p-3 @4xl:max-h-none @4xl:w-72 @4xl:border-t-0 @4xl:border-l"
    >
      {drafts.shown.map((draft) => (
        <DraftCard key={draft.id} draft={draft} drafts={drafts}>
          <Quote {...draft} />
        </DraftCard>
      ))}
      {discussions.map((discussion) => (
        <DiscussionCard key={discussion.number} task={task} discussion={discussion}>
          <Quote file={describePlace(discussion.place)} quote={discussion.place.quote} />
        </DiscussionCard>
      ))}
    </section>
  );
}
