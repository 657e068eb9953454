import { isReviewing, plural, type Task } from "@deskhand/protocol";
import { MessagesSquare } from "lucide-react";
import type { ReactNode } from "react";
import { Allowed, Badge, Banner, Dialog, DialogButton, Pending, Spinner } from "../../ui/index.ts";
import { AskDialog } from "./ask-dialog.tsx";
import { Report } from "./report.tsx";
import { allDrafts, draftsOf, useOpinions } from "./use-opinions.ts";

const canAsk = ({ stage }: Task) => stage === "implementing" || stage === "code_review";

/** A task's second opinions, and the way to ask for one. */
export function Opinions({ task, onFollow }: { task: Task; onFollow?: () => void }): ReactNode {
  const { data: all, error, refetch } = useOpinions(task.id);
  if (!all) return <Pending error={error} onRetry={refetch} />;
  const current = all.filter((opinion, index) => index === 0 || draftsOf(opinion).length > 0);
  const earlier = all.filter((opinion) => !current.includes(opinion));
  const reports = (some: typeof all) =>
    some.map((opinion) => <Report key={opinion.id} taskId={task.id} opinion={opinion} onFollow={onFollow} />);
  return (
    <div className="flex flex-col gap-4">
      {reports(current)}
      {earlier.length > 0 && (
        <details>
          <summary className="cursor-pointer text-muted">{plural(earlier.length, "earlier opinion")}</summary>
          <div className="mt-3 flex flex-col gap-4">{reports(earlier)}</div>
        </details>
      )}
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2 empty:hidden">
        {all.length === 0 && <p className="text-muted">No other agent has reviewed this work.</p>}
        {canAsk(task) && (
          <Allowed to="work">
            <DialogButton
              size="sm"
              icon={MessagesSquare}
              disabled={all.some(isReviewing)}
              dialog={(close) => <AskDialog taskId={task.id} onClose={close} />}
            >
              {all.length === 0 ? "Ask for a second opinion…" : "Ask again…"}
            </DialogButton>
          </Allowed>
        )}
      </div>
    </div>
  );
}

/** For a merge: what a second opinion has yet to say, or has said and nobody has decided on. */
export function OpinionBanner({ taskId }: { taskId: string }): ReactNode {
  const all = useOpinions(taskId).data ?? [];
  const drafts = allDrafts(all).length;
  if (all.some(isReviewing)) return <Banner tone="warning">A second opinion is still under way.</Banner>;
  if (drafts === 0) return null;
  return (
    <Banner tone="warning">A second opinion left {plural(drafts, "comment")} that you have not sent or dropped.</Banner>
  );
}

/** For the bar above a diff. */
export function OpinionButton({ task }: { task: Task }): ReactNode {
  const all = useOpinions(task.id).data ?? [];
  const [newest] = all;
  if (!newest && !canAsk(task)) return null;
  const drafts = allDrafts(all).length;
  const list = (close: () => void) => (
    <Dialog
      onClose={close}
      title="Second opinion"
      description="A reviewer's comment reaches the task's agent only when you send it."
    >
      <Opinions task={task} onFollow={close} />
    </Dialog>
  );
  return (
    <DialogButton variant="ghost" size="sm" icon={MessagesSquare} dialog={list}>
      Second opinion
      {drafts > 0 && <Badge tone="accent">{drafts}</Badge>}
      {newest && isReviewing(newest) && <Spinner />}
      {newest?.endedAt && newest.state !== "completed" && <Badge tone="warning">Unfinished</Badge>}
    </DialogButton>
  );
}
