import { describeReviewer, type Opinion } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { useTask } from "../../data/index.ts";
import { ReadOnly } from "../../data/read-only.ts";
import { Dialog, Pending } from "../../ui/index.ts";
import { Screen } from "../screen/screen.tsx";
import { Thread } from "../thread/thread.tsx";

/** A reviewer's desktop and thread, while it works. */
export function WatchDialog({ opinion, onClose }: { opinion: Opinion; onClose(): void }): ReactNode {
  const { data: reviewer, error, refetch } = useTask(opinion.id);
  return (
    <Dialog size="lg" title="The reviewer at work" description={describeReviewer(opinion)} onClose={onClose}>
      <div className="flex h-[60dvh] overflow-hidden rounded-lg border max-md:flex-col">
        {reviewer ? (
          <ReadOnly value={true}>
            <div className="min-w-0 max-md:aspect-16/10 md:flex-1">
              <Screen task={reviewer} />
            </div>
            <div className="flex min-h-0 flex-col max-md:flex-1 md:w-80 md:border-l">
              <Thread task={reviewer} />
            </div>
          </ReadOnly>
        ) : (
          <Pending error={error} onRetry={refetch} />
        )}
      </div>
    </Dialog>
  );
}
