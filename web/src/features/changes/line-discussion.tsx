import { plural, type Task } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { useTask } from "../../data/index.ts";
import { Badge, Banner } from "../../ui/index.ts";
import { DiscussionCard } from "../comments/discussion-card.tsx";
import { isOpen, useDiscussions } from "../comments/use-discussions.ts";
import type { Drafts } from "../comments/use-drafts.ts";
import type { LineDraft } from "../diff/rows.ts";

/** Lays out posted comments in the diff as drafts are. They are never `ready`, so no batch takes one along. */
export function useWithDiscussions({ id: taskId }: Task, drafts: Drafts<LineDraft>): Drafts<LineDraft> {
  const posted = useDiscussions(taskId, "changes").flatMap(({ number, place }) =>
    place.on === "changes" ? { ...place, id: `discussion-${number}`, text: "", ofDiscussion: { taskId, number } } : [],
  );
  return { ...drafts, shown: [...posted, ...drafts.shown] };
}

export function OpenDiscussions({ taskId }: { taskId: string }): ReactNode {
  const count = useDiscussions(taskId, "changes").filter(isOpen).length;
  return count > 0 && <Banner tone="warning">The changes have {plural(count, "open discussion")}.</Banner>;
}

/** `outdated` says that its line is no longer there. */
export function LineDiscussion(props: { taskId: string; number: number; outdated: boolean }): ReactNode {
  const task = useTask(props.taskId).data;
  const discussion = useDiscussions(props.taskId, "changes").find(({ number }) => number === props.number);
  if (!task || !discussion) return null;
  return (
    <DiscussionCard task={task} discussion={discussion}>
      {props.outdated && (
        <>
          <Badge tone="warning">Its line is gone</Badge>
          <code className="truncate">{discussion.place.quote}</code>
        </>
      )}
    </DiscussionCard>
  );
}
