import { describeStack, type Task } from "@deskhand/protocol";
import { AppWindow, FileDiff } from "lucide-react";
import type { ReactNode } from "react";
import { hasEnded } from "../../data/index.ts";
import { ErrorState, LinkButton, Loading, ScrollRegion } from "../../ui/index.ts";
import { paths } from "../../ui/navigation/index.ts";
import { MergeButton } from "../changes/merge-button.tsx";
import { ReviewBar } from "../comments/review-bar.tsx";
import { OpenPullButton } from "../forges/open-pull-dialog.tsx";
import { Opinions } from "../opinion/opinions.tsx";
import { LongText } from "../thread/long-text.tsx";
import { useSummary } from "../verdict/use-summary.ts";
import { Verdict } from "../verdict/verdict.tsx";
import { BrowserClip } from "./browser-clip.tsx";
import { Part } from "./part.tsx";
import { Reported } from "./reported.tsx";
import { Seen } from "./seen.tsx";

function Asked({ messages: [first = "", ...later] }: { messages: string[] }): ReactNode {
  return (
    <Part title="What was asked">
      <LongText text={first} characters={400} lines={3} />
      {later.length > 0 && (
        <ol aria-label="Later messages" className="mt-2 space-y-1.5 border-l-2 pl-3">
          {later.map((text, index) => (
            <li key={index}>
              <LongText text={text} characters={200} lines={2} />
            </li>
          ))}
        </ol>
      )}
    </Part>
  );
}

export function SummaryTab({ task }: { task: Task }): ReactNode {
  const { data: summary, error, refetch } = useSummary(task);
  if (error) return <ErrorState title="The summary could not be loaded" error={error} onRetry={refetch} />;
  if (!summary) return <Loading />;
  const isReady = summary.verdict.level !== "problem" && summary.verdict.level !== "pending";
  return (
    <>
      <ScrollRegion aria-label="Summary" className="@container min-h-0 flex-1 overflow-y-auto -outline-offset-2">
        <div className="mx-auto flex max-w-3xl flex-col gap-4 p-3 @md:p-4">
          <Verdict summary={summary} large />
          <Asked messages={summary.asked} />
          <Seen task={task} summary={summary} />
          <Reported {...summary.reported} />
          <BrowserClip task={task} />
          <Part title="Second opinion" note="Another agent's word. Only what you send reaches this task's agent.">
            <Opinions task={task} />
          </Part>
        </div>
      </ScrollRegion>
      <ReviewBar status={task.stage === "done" ? "This work is merged." : describeStack(task)} error={null}>
        {!hasEnded(task) && (
          <LinkButton href={paths.task(task.id, "preview")} variant="ghost" icon={AppWindow}>
            Try the app
          </LinkButton>
        )}
        <LinkButton href={paths.task(task.id, "changes")} icon={FileDiff}>
          Read the diff
        </LinkButton>
        <OpenPullButton task={task} />
        <MergeButton task={task} primary={isReady && task.pullRequests.length === 0 && !task.stackedOn} />
      </ReviewBar>
    </>
  );
}
