import {
  APPROVAL_NEEDED,
  type Approvals,
  approvalApi,
  describeApproval,
  type RepositoryChanges,
  shortId,
  type Task,
} from "@deskhand/protocol";
import { Check, UserCheck } from "lucide-react";
import type { ReactNode } from "react";
import { keys, useMe, useProject, useReply } from "../../data/index.ts";
import { Banner, CallButton } from "../../ui/index.ts";

const isApproved = ({ approvals }: Approvals) => approvals.some(({ state }) => state === "current");

/** `lacking` keeps it from merging. */
export function useApprovals(task: Task): { standing: Approvals | undefined; lacking: boolean } {
  const required = useProject(task.projectId).data?.settings.requireApproval ?? false;
  const { data } = useReply([...keys.changes(task.id), "approvals", required], approvalApi.list, { task: task.id });
  return { standing: data, lacking: required && !(data && isApproved(data)) };
}

interface Props {
  task: Task;
  /** What the reader has before them. */
  repositories: RepositoryChanges[];
  className?: string;
}

/** Where the approval of a task in review stands. Nothing, unless its project requires one or someone has given one. */
export function ApprovalBanner({ task, repositories, className }: Props): ReactNode {
  const { standing, lacking } = useApprovals(task);
  const me = useMe().data?.person;
  if (task.stage !== "code_review" || !standing || (!standing.required && standing.approvals.length === 0)) return null;
  const { approvals, refusal } = standing;
  const given = approvals.some(({ person, state }) => person.id === me?.id && state === "current");
  const heads = Object.fromEntries(repositories.flatMap(({ repository, head }) => (head ? [[repository, head]] : [])));
  const [only, ...others] = Object.values(heads);
  const action = given ? (
    <CallButton size="sm" route={approvalApi.withdraw} input={{ task: task.id }}>
      Withdraw approval
    </CallButton>
  ) : (
    <CallButton size="sm" icon={Check} route={approvalApi.approve} input={{ task: task.id, body: { heads } }}>
      Approve {others.length === 0 && <code className="text-xs">{shortId(only ?? "")}</code>}
    </CallButton>
  );
  return (
    <Banner
      tone={isApproved(standing) ? "success" : "neutral"}
      icon={UserCheck}
      className={className}
      actions={refusal === null && only !== undefined && action}
    >
      {[...approvals.map(describeApproval), lacking && APPROVAL_NEEDED, lacking && refusal].filter(Boolean).join(" ")}
    </Banner>
  );
}
