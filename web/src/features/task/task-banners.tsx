import type { Task } from "@deskhand/protocol";
import { Clock, Globe } from "lucide-react";
import type { ReactNode } from "react";
import { Banner, buttonClass } from "../../ui/index.ts";
import { Link, paths, type TaskTab, tabFor } from "../../ui/navigation/index.ts";
import { useMedia, WIDE } from "../../ui/theme/use-media.ts";
import { PullPanel } from "../forges/pull-panel.tsx";
import { PushBanner } from "./push-banner.tsx";
import { StartupBanner } from "./startup-banner.tsx";

function NeedBanner({ task: { id, needs, sandbox }, tab }: { task: Task; tab: TaskTab }): ReactNode {
  const threadShown = useMedia(WIDE) || tab === "desktop";
  if (!needs || needs.kind === "push" || needs.kind === "pull_request") return null;
  if (threadShown && (needs.kind === "question" || needs.kind === "reply")) return null;
  if (threadShown && needs.kind === "budget") return null;
  if (threadShown && needs.kind === "permission") return null;
  const wanted = tabFor(needs);
  if (needs.kind === "web") {
    // Its card may be far up the thread.
    const decide = (
      <Link href={paths.task(id, wanted)} className={buttonClass({ size: "sm" })}>
        Decide
      </Link>
    );
    return (
      tab !== wanted && (
        <Banner tone="warning" icon={Globe} actions={decide}>
          {needs.text}
        </Banner>
      )
    );
  }
  if (wanted === "desktop") {
    const saidOnScreen = needs.kind === "failure" && sandbox.state === "failed" && tab === "desktop";
    return (
      !saidOnScreen && (
        <Banner tone={needs.kind === "failure" ? "danger" : "warning"}>
          <p className="line-clamp-3">{needs.text}</p>
        </Banner>
      )
    );
  }
  const review = (
    <Link href={paths.task(id, wanted)} className={buttonClass({ size: "sm", variant: "primary" })}>
      Review the {wanted}
    </Link>
  );
  return (
    tab !== wanted && (
      <Banner tone="accent" actions={review}>
        {needs.text}
      </Banner>
    )
  );
}

export function TaskBanners({ task, tab }: { task: Task; tab: TaskTab }): ReactNode {
  return (
    <div className="max-h-[45dvh] shrink-0 space-y-1.5 overflow-y-auto border-b bg-surface p-2 empty:hidden">
      {task.pushes.map((push) => (
        <PushBanner key={push.repositoryId + push.branch} task={task} push={push} />
      ))}
      <PullPanel task={task} />
      <StartupBanner task={task} />
      <NeedBanner task={task} tab={tab} />
      {task.waiting && task.needs?.kind !== "blocked" && <Banner icon={Clock}>{task.waiting}</Banner>}
    </div>
  );
}
