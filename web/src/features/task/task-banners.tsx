import type { Task } from "@deskhand/protocol";
import { Clock, Globe } from "lucide-react";
import type { ReactNode } from "react";
import { Banner, LinkButton } from "../../ui/index.ts";
import { paths, type TaskTab, tabFor } from "../../ui/navigation/index.ts";
import { useMedia, WIDE } from "../../ui/theme/use-media.ts";
import { PullPanel } from "../forges/pull-panel.tsx";
import { PushBanner } from "./push-banner.tsx";
import { StartupBanner } from "./startup-banner.tsx";
import { KeptVolumeBanner, RestoreButton } from "./volume-banners.tsx";

function NeedBanner({ task, tab }: { task: Task; tab: TaskTab }): ReactNode {
  const { id, needs, sandbox } = task;
  const threadShown = useMedia(WIDE) || tab === "desktop";
  if (!needs || needs.kind === "push" || needs.kind === "pull_request") return null;
  if (threadShown && ["question", "reply", "budget", "permission"].includes(needs.kind)) return null;
  const wanted = tabFor(needs);
  if (wanted === "desktop") {
    const saidOnScreen = needs.kind === "failure" && sandbox.state === "failed" && tab === "desktop";
    return (
      !saidOnScreen && (
        <Banner
          tone={needs.kind === "failure" ? "danger" : "warning"}
          actions={needs.kind === "failure" && sandbox.damage && <RestoreButton task={task} size="sm" />}
        >
          <p className="line-clamp-3">{needs.text}</p>
        </Banner>
      )
    );
  }
  if (tab === wanted || (wanted === "summary" && (tab === "changes" || tab === "checks"))) return null;
  const href = paths.task(id, wanted);
  if (needs.kind === "web") {
    // Its card may be far up the thread.
    const decide = (
      <LinkButton href={href} size="sm">
        Decide
      </LinkButton>
    );
    return (
      <Banner tone="warning" icon={Globe} actions={decide}>
        {needs.text}
      </Banner>
    );
  }
  const review = (
    <LinkButton href={href} size="sm" variant="primary">
      Review the {wanted === "plan" ? "plan" : "changes"}
    </LinkButton>
  );
  return (
    <Banner tone={needs.kind === "checks" ? "warning" : "accent"} actions={review}>
      {needs.text}
    </Banner>
  );
}

export function TaskBanners({ task, tab }: { task: Task; tab: TaskTab }): ReactNode {
  return (
    <div className="max-h-[45dvh] shrink-0 space-y-1.5 overflow-y-auto border-b bg-surface p-2 empty:hidden">
      {task.pushes.map((push) => (
        <PushBanner key={push.repositoryId + push.branch} task={task} push={push} />
      ))}
      <PullPanel task={task} />
      <KeptVolumeBanner task={task} />
      <StartupBanner task={task} />
      <NeedBanner task={task} tab={tab} />
      {task.waiting && task.needs?.kind !== "blocked" && <Banner icon={Clock}>{task.waiting}</Banner>}
    </div>
  );
}
