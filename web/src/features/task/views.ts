import type { Task } from "@deskhand/protocol";
import { Folder, GitPullRequest, Info, type LucideIcon, Monitor } from "lucide-react";
import type { TaskTab } from "../../ui/navigation/index.ts";
import { tallyOf } from "../checks/looks.tsx";

export interface Pane {
  tab: TaskTab;
  label: string;
  /** The key that opens it. */
  key?: string;
  /** Whether this task has it. By default, every task does. */
  offered?: (task: Task) => boolean;
  /** It reaches into the sandbox, which a viewer may not. */
  reachesIn?: true;
  /** Whether its view opens on it, unless an earlier pane leads too. By default, a view opens on its first pane. */
  leads?: (task: Task) => boolean;
  /** A few characters after its label. */
  note?: (task: Task) => string | null;
}

/** One thing that a person does with a task. A new ability is a pane of one of these, and not another view. */
export interface View {
  label: string;
  icon: LucideIcon;
  panes: Pane[];
}

const hasBranch = ({ branch }: Task) => branch !== null;

const views: View[] = [
  {
    label: "Watch",
    icon: Monitor,
    panes: [
      { tab: "desktop", label: "Desktop", key: "1" },
      { tab: "preview", label: "Preview", key: "p", reachesIn: true },
      { tab: "terminal", label: "Terminal", key: "t", reachesIn: true },
    ],
  },
  {
    label: "Review",
    icon: GitPullRequest,
    panes: [
      {
        tab: "summary",
        label: "Summary",
        key: "0",
        offered: hasBranch,
        leads: ({ stage }) => stage === "code_review" || stage === "done",
      },
      {
        tab: "plan",
        label: "Plan",
        key: "2",
        offered: hasBranch,
        leads: ({ stage, skipPlan }) => !skipPlan && ["backlog", "planning", "plan_review"].includes(stage),
        note: ({ checklist }) => (checklist?.total ? `${checklist.done}/${checklist.total}` : null),
      },
      { tab: "changes", label: "Changes", key: "3", offered: hasBranch, leads: () => true },
      { tab: "checks", label: "Checks", key: "7", offered: hasBranch, note: tallyOf },
    ],
  },
  { label: "Files", icon: Folder, panes: [{ tab: "files", label: "Files", key: "4" }] },
  {
    label: "Details",
    icon: Info,
    panes: [
      { tab: "details", label: "About" },
      { tab: "network", label: "Network", key: "5" },
      { tab: "usage", label: "Usage", key: "6", offered: ({ trial }) => !trial },
    ],
  },
];

/** The views that a task has, each with the panes that it has and the one on which it opens. */
export function viewsOf(task: Task, mayWork: boolean): (View & { opensOn: TaskTab })[] {
  return views.flatMap((view) => {
    const panes = view.panes.filter(({ offered, reachesIn }) => (mayWork || !reachesIn) && (offered?.(task) ?? true));
    const first = panes.find(({ leads }) => leads?.(task)) ?? panes[0];
    return first ? [{ ...view, panes, opensOn: first.tab }] : [];
  });
}
