import { type PullRequest, pullName, sumUpChecks, type Task } from "@deskhand/protocol";
import { clsx } from "clsx";
import {
  Check,
  CircleDashed,
  CircleSlash,
  GitMerge,
  GitPullRequest,
  GitPullRequestClosed,
  GitPullRequestDraft,
  X,
} from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "../../ui/index.ts";

const states = {
  opening: { label: "Opening", icon: GitPullRequestDraft, colour: "text-muted" },
  open: { label: "Open", icon: GitPullRequest, colour: "text-success" },
  merged: { label: "Merged", icon: GitMerge, colour: "text-accent" },
  closed: { label: "Closed", icon: GitPullRequestClosed, colour: "text-danger" },
};

export const checkLooks = {
  pending: { tone: "warning", icon: CircleDashed },
  passed: { tone: "success", icon: Check },
  failed: { tone: "danger", icon: X },
  skipped: { tone: "neutral", icon: CircleSlash },
} as const;

const reviews = {
  none: { tone: "neutral", label: "Not reviewed" },
  approved: { tone: "success", label: "Approved" },
  changes_requested: { tone: "warning", label: "Changes requested" },
} as const;

export function OutLink({
  href,
  className,
  children,
}: {
  href: string | null;
  className: string;
  children: ReactNode;
}): ReactNode {
  if (href === null) return <span className={className}>{children}</span>;
  return (
    <a href={href} target="_blank" rel="noreferrer" className={clsx(className, "hover:underline")}>
      {children}
    </a>
  );
}

/** A link to the pull request, and where it stands. */
export function PullStanding({ pull }: { pull: PullRequest }): ReactNode {
  const { label, icon: Icon, colour } = states[pull.state];
  const checks = sumUpChecks(pull.checks);
  const review = reviews[pull.review];
  return (
    <>
      <OutLink href={pull.url} className="relative flex min-h-6 min-w-0 items-center gap-1 font-medium">
        <Icon aria-hidden className={clsx("size-3.5 shrink-0", colour)} />
        <span className="truncate">{pullName(pull)}</span>
      </OutLink>
      {pull.state === "open" ? (
        <>
          {checks && <Badge tone={checkLooks[checks.state].tone}>{checks.text}</Badge>}
          <Badge tone={review.tone}>{review.label}</Badge>
          {pull.conflict && <Badge tone="danger">Conflicts</Badge>}
        </>
      ) : (
        <Badge>{label}</Badge>
      )}
    </>
  );
}

/** For a card. */
export function PullBadges({ task }: { task: Task }): ReactNode {
  return task.pullRequests.map((pull) => (
    <div key={pull.repository} className="flex flex-wrap items-center gap-x-1.5 gap-y-1 text-xs">
      <PullStanding pull={pull} />
    </div>
  ));
}
