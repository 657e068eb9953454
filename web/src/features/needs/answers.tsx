import { type Entry, type Need, planApi, type Task, taskApi, threadApi } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { Play, Square } from "lucide-react";
import type { ReactNode } from "react";
import { api, keys, useCall, useReply } from "../../data/index.ts";
import { Button, ErrorText, LinkButton, Output } from "../../ui/index.ts";
import { Markdown } from "../../ui/markdown.tsx";
import { paths } from "../../ui/navigation/index.ts";
import { ReplyField } from "../composer/reply-field.tsx";
import { PullPanel } from "../forges/pull-panel.tsx";
import { PendingCards } from "../network/pending-cards.tsx";
import { ApproveButton } from "../plan/approve-button.tsx";
import { PushBanner } from "../task/push-banner.tsx";
import { RestoreButton } from "../task/volume-banners.tsx";
import { AnswerOptions } from "../thread/answer-options.tsx";
import { LongText } from "../thread/long-text.tsx";
import { PermissionNeed } from "../thread/permission.tsx";
import { BudgetNeed } from "../usage/budget-need.tsx";
import { Blocked } from "./blocked.tsx";
import { CodeReview } from "./code-review.tsx";

interface Props {
  task: Task;
  need: Need;
}

const row = "flex flex-wrap items-end gap-2";

function useLastEntries(task: Task): Entry[] {
  const page = useQuery({
    queryKey: ["last-entries", task.id, task.needs?.text],
    queryFn: () => api.call(threadApi.page, { task: task.id, query: { limit: 10 } }),
    // No event keeps it current, so it is never used for a later need.
    gcTime: 0,
  });
  return page.data?.entries ?? [];
}

function Question({ task, need }: Props): ReactNode {
  const asked = useLastEntries(task).find((entry) => entry.kind === "question" && entry.open);
  return (
    <>
      <LongText markdown text={need.text} characters={1500} lines={12} />
      {asked?.kind === "question" && <AnswerOptions key={asked.seq} taskId={task.id} question={asked} />}
      <ReplyField task={task} placeholder="Answer the question…" />
    </>
  );
}

function Reply({ task, need }: Props): ReactNode {
  const said = useLastEntries(task).findLast(({ kind }) => kind === "reply");
  return (
    <>
      <LongText markdown text={said?.text ?? need.text} characters={600} lines={6} />
      <ReplyField task={task} placeholder="Reply to the agent…" />
    </>
  );
}

function PlanReview({ task }: Props): ReactNode {
  const plan = useReply(keys.plan(task.id), planApi.show, { task: task.id });
  const approve = useCall(planApi.approve, { onError: () => void plan.refetch() });
  const commit = plan.data?.commit;
  return (
    <>
      <div className="divide-y rounded-md border empty:hidden">
        {plan.data?.files.map(({ name, text }) => (
          <details key={name} className="px-3 py-1.5">
            <summary className="font-mono text-xs leading-6">{name}</summary>
            <Markdown text={text} />
          </details>
        ))}
      </div>
      <div className={row}>
        {plan.data && commit && (
          <ApproveButton
            taskId={task.id}
            plan={plan.data}
            commit={commit}
            unsent={0}
            busy={approve.isPending}
            onApprove={() => approve.mutate({ task: task.id, body: { commit } })}
          >
            Approve
          </ApproveButton>
        )}
        <ReplyField task={task} placeholder="Ask for a change to the plan…" />
      </div>
      <ErrorText error={approve.error ?? plan.error} />
    </>
  );
}

function Conflict({ task, need }: Props): ReactNode {
  return (
    <>
      <LongText text={need.text} characters={600} lines={6} />
      <div className={row}>
        <LinkButton href={paths.task(task.id, "changes")}>Read the diff</LinkButton>
        <ReplyField task={task} placeholder="Tell the agent how to resolve it…" />
      </div>
    </>
  );
}

function Trouble({ task, need }: Props): ReactNode {
  const silent = need.kind === "silent";
  const act = useCall(silent ? taskApi.interrupt : taskApi.resume);
  const { state, lastLog, damage } = task.sandbox;
  return (
    <>
      <LongText text={need.text} characters={600} lines={6} />
      {state === "failed" && lastLog && (
        <Output label={`Last log lines of #${task.number}`} text={lastLog} className="max-h-32 rounded-md border" />
      )}
      <div className={row}>
        {damage && !silent && <RestoreButton task={task} />}
        {(silent || (state !== "running" && !damage)) && (
          <Button
            variant="primary"
            icon={silent ? Square : Play}
            busy={act.isPending}
            onClick={() => act.mutate({ task: task.id })}
          >
            {silent ? "Interrupt" : "Resume"}
          </Button>
        )}
        <ReplyField task={task} placeholder="Tell the agent how to go on…" />
      </div>
      <ErrorText error={act.error} />
    </>
  );
}

function Push({ task }: Props): ReactNode {
  return task.pushes.map((push) => <PushBanner key={`${push.repositoryId} ${push.branch}`} task={task} push={push} />);
}

/** How each kind of need is shown and answered in place. */
export const answers: Record<Need["kind"], (props: Props) => ReactNode> = {
  question: Question,
  permission: PermissionNeed,
  reply: Reply,
  plan_review: PlanReview,
  code_review: CodeReview,
  conflict: Conflict,
  checks: CodeReview,
  failure: Trouble,
  silent: Trouble,
  budget: BudgetNeed,
  blocked: Blocked,
  push: Push,
  web: PendingCards,
  pull_request: PullPanel,
};
