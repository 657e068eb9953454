import { type Plan, planApi, plural, shortId, type Task } from "@deskhand/protocol";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Send } from "lucide-react";
import type { ReactNode } from "react";
import { api, keys, useAllowed, useCall, useNameOf } from "../../data/index.ts";
import { Button, toast } from "../../ui/index.ts";
import { ReviewBar } from "../comments/review-bar.tsx";
import { DiscussionsButton, PostButton } from "../comments/team-buttons.tsx";
import type { Drafts } from "../comments/use-drafts.ts";
import { ApproveButton } from "./approve-button.tsx";
import type { PlanDraft } from "./plan-section.tsx";

function statusOf(task: Task, { approvedCommit }: Plan, approver?: string): string {
  const by = approver ? ` by ${approver}` : "";
  if (approvedCommit) return [`Approved at ${shortId(approvedCommit)}${by}.`, task.waiting].filter(Boolean).join(" ");
  if (task.stage === "plan_review") return "Select any text to comment on it.";
  return task.stage === "planning" ? "The agent is working on the plan." : "This plan was not approved.";
}

interface Props {
  task: Task;
  plan: Plan;
  commit: string;
  drafts: Drafts<PlanDraft>;
}

export function PlanActions({ task, plan, commit, drafts }: Props): ReactNode {
  const queries = useQueryClient();
  // A refusal often means that the plan on screen is out of date.
  const onError = () => void queries.invalidateQueries({ queryKey: keys.plan(task.id) });
  const approve = useCall(planApi.approve, { onError });
  const send = useMutation({
    mutationFn: (comments: PlanDraft[]) => api.call(planApi.comment, { task: task.id, body: { commit, comments } }),
    onError,
    onSuccess: (_, sent) => {
      drafts.remove(sent.map(({ id }) => id));
      toast.success(`Sent ${plural(sent.length, "comment")} to the agent`);
    },
  });
  const mayWork = useAllowed("work");
  const approver = useNameOf()(plan.approvedBy);
  const count = drafts.ready.length;
  return (
    <ReviewBar
      status={statusOf(task, plan, approver)}
      error={send.submittedAt > approve.submittedAt ? send.error : approve.error}
    >
      <DiscussionsButton task={task} on="plan" />
      <PostButton
        task={task}
        drafts={drafts.ready.map((draft) => ({ ...draft, place: { ...draft, on: "plan" } }))}
        onPosted={drafts.remove}
      />
      {mayWork && count > 0 && task.stage !== "done" && (
        <Button variant="primary" icon={Send} busy={send.isPending} onClick={() => send.mutate(drafts.ready)}>
          Send {plural(count, "comment")}
        </Button>
      )}
      {mayWork && task.stage === "plan_review" && !plan.approvedCommit && (
        <ApproveButton
          taskId={task.id}
          plan={plan}
          commit={commit}
          unsent={count}
          busy={approve.isPending}
          onApprove={() => approve.mutate({ task: task.id, body: { commit } })}
        >
          Approve <code className="text-xs">{shortId(commit)}</code>
        </ApproveButton>
      )}
    </ReviewBar>
  );
}
