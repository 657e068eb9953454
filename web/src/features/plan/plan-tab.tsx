import { PlanComment, PlanFile, planApi, type Task } from "@deskhand/protocol";
import { ClipboardList } from "lucide-react";
import type { ReactNode } from "react";
import * as z from "zod";
import { hasEnded, keys, useAllowed, useReply } from "../../data/index.ts";
import { Button, Empty, ErrorState, Loading, ScrollRegion, Segmented } from "../../ui/index.ts";
import { useSearchParam } from "../../ui/navigation/index.ts";
import { Progress } from "../board/progress.tsx";
import { isOpen, useDiscussions } from "../comments/use-discussions.ts";
import { useDrafts } from "../comments/use-drafts.ts";
import { PlanActions } from "./plan-actions.tsx";
import { PlanComments } from "./plan-comments.tsx";
import { PlanSection, titles } from "./plan-section.tsx";

const PlanDrafts = z.array(PlanComment.extend({ id: z.string(), text: z.string() }));

const views = [
  { value: "plan", label: "Plan" },
  { value: "review", label: "Since my last review" },
] as const;

function NoPlan({ task }: { task: Task }): ReactNode {
  if (task.skipPlan) {
    return (
      <Empty icon={ClipboardList} title="This task has no plan">
        Planning was skipped, so the agent goes straight to the work.
      </Empty>
    );
  }
  return (
    <Empty
      icon={ClipboardList}
      title={task.stage === "planning" && task.working ? "The agent is writing the plan" : "No plan yet"}
    >
      Requirements, a design and a checklist appear here, for you to approve before any code is written.
    </Empty>
  );
}

export function PlanTab({ task }: { task: Task }): ReactNode {
  const [since, setSince] = useSearchParam("since");
  const view = since === "review" ? "review" : "plan";
  const drafts = useDrafts(`plan-comments:${task.id}`, PlanDrafts);
  const discussions = useDiscussions(task.id, "plan");
  const mayEdit = useAllowed("work");
  const query = useReply(keys.plan(task.id), planApi.show, { task: task.id });
  const plan = query.data;
  if (query.isError)
    return <ErrorState title="The plan could not be loaded" error={query.error} onRetry={query.refetch} />;
  if (!plan) return <Loading label="Loading the plan…" />;
  if (!plan.commit) return <NoPlan task={task} />;

  const reviewed = plan.reviewedCommit !== null;
  // Once the plan is approved, its checklist is what people come to see.
  const order = plan.approvedCommit ? (["tasks.md", "requirements.md", "design.md"] as const) : PlanFile.options;
  return (
    <div className="@container flex min-h-0 flex-1 flex-col">
      <div className="flex shrink-0 flex-wrap items-center gap-x-3 gap-y-1 border-b px-2 py-1.5">
        <div className="mr-auto flex">
          {order.map((name) => (
            <Button
              key={name}
              variant="ghost"
              size="sm"
              onClick={() => document.getElementById(`plan-${name}`)?.scrollIntoView()}
            >
              {titles[name]}
            </Button>
          ))}
        </div>
        {task.checklist && <Progress checklist={task.checklist} className="w-28 @max-xl:hidden" />}
        {reviewed && (
          <Segmented
            label="View"
            value={view}
            options={views}
            onChange={(next) => setSince(next === "plan" ? null : next)}
          />
        )}
      </div>
      <div className="flex min-h-0 flex-1 flex-col @4xl:flex-row">
        <ScrollRegion aria-label="Plan" className="min-h-0 min-w-0 flex-1 overflow-y-auto p-4 -outline-offset-2">
          <div className="mx-auto flex max-w-3xl flex-col gap-4">
            {order.map((name) => (
              <PlanSection
                key={name}
                taskId={task.id}
                plan={plan}
                name={name}
                drafts={drafts}
                posted={discussions.filter(isOpen).map(({ place }) => place)}
                mayEdit={mayEdit}
                open={!hasEnded(task)}
                showChanges={reviewed && view === "review"}
              />
            ))}
          </div>
        </ScrollRegion>
        <PlanComments task={task} drafts={drafts} discussions={discussions} />
      </div>
      <PlanActions task={task} plan={plan} commit={plan.commit} drafts={drafts} />
    </div>
  );
}
