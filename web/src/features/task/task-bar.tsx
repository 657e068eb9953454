import { findAgent, type Task } from "@deskhand/protocol";
import {
  Bot,
  FileDiff,
  Folder,
  GitBranch,
  Globe,
  HardDrive,
  ListChecks,
  Maximize2,
  Monitor,
  SquareTerminal,
} from "lucide-react";
import type { ReactNode } from "react";
import { formatBytes } from "../../data/format/format.ts";
import { IconButton, Tabs } from "../../ui/index.ts";
import { paths, type TaskTab, useMaximized } from "../../ui/navigation/index.ts";

export function TaskBar({ task, tab }: { task: Task; tab: TaskTab }): ReactNode {
  const [, setMaximized] = useMaximized();
  const { branch, checklist, sandbox } = task;
  const progress = checklist && checklist.total > 0 && (
    <span className="text-xs font-normal text-muted tabular-nums">
      {checklist.done}/{checklist.total}
    </span>
  );
  const tabs = [
    { name: "desktop", label: "Desktop", icon: Monitor },
    { name: "plan", label: <>Plan {progress}</>, icon: ListChecks },
    { name: "changes", label: "Changes", icon: FileDiff },
    { name: "files", label: "Files", icon: Folder },
    { name: "network", label: "Network", icon: Globe },
    { name: "terminal", label: "Terminal", icon: SquareTerminal },
  ] as const;
  const shown = tabs.filter(({ name }) => branch !== null || (name !== "plan" && name !== "changes"));
  return (
    <div className="@container flex h-10 shrink-0 items-center border-b px-2 sm:gap-3">
      <Tabs
        label="Views of the task"
        className="mr-auto max-w-full overflow-x-auto @max-3xl:[&_svg]:hidden @max-md:gap-0 @max-md:[&_a]:px-1.5 @xl:shrink-0"
        tabs={shown.map(({ name, ...look }) => ({ ...look, href: paths.task(task.id, name), current: name === tab }))}
      />
      {task.agent && (
        <span
          title={`Agent: ${findAgent(task.agent)?.label}`}
          className="flex shrink-0 items-center gap-1.5 text-xs text-muted @max-xl:hidden"
        >
          <Bot aria-hidden className="size-3.5 shrink-0" />
          <span className="@max-3xl:sr-only">{findAgent(task.agent)?.label}</span>
        </span>
      )}
      {branch && (
        <span
          title={`Working branch: ${branch}, from ${task.base}`}
          className="flex min-w-0 items-center gap-1.5 text-xs text-muted @max-xl:hidden"
        >
          <GitBranch aria-hidden className="size-3.5 shrink-0" />
          <code className="truncate select-all">{branch}</code>
        </span>
      )}
      {sandbox.diskBytes !== null && (
        <span title="Disk use" className="flex shrink-0 items-center gap-1.5 pr-1 text-xs text-muted @max-xl:hidden">
          <HardDrive aria-hidden className="size-3.5" />
          {formatBytes(sandbox.diskBytes)}
        </span>
      )}
      {tab === "desktop" && <IconButton icon={Maximize2} label="Maximize" onClick={() => setMaximized(true)} />}
    </div>
  );
}
