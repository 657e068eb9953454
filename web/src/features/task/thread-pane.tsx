import type { Task } from "@deskhand/protocol";
import { clsx } from "clsx";
import { type CSSProperties, type ReactNode, useRef } from "react";
import * as z from "zod";
import { useStored } from "../../data/index.ts";
import { Activity, Badge, ResizeHandle } from "../../ui/index.ts";
import { useShortcuts } from "../../ui/use-shortcuts.ts";
import { ThreadComposer } from "../composer/thread-composer.tsx";
import { ComposerField } from "../composer/use-offer.ts";
import { FollowingThread } from "../timeline/following-thread.tsx";
import { TaskUsageLink } from "../usage/task-usage.tsx";

const Width = z.number();

export function ThreadPane({ task, className }: { task: Task; className?: string }): ReactNode {
  const field = useRef<HTMLTextAreaElement>(null);
  const [width, setWidth] = useStored("thread-width", Width, 380);
  useShortcuts({ m: () => field.current?.focus() });
  return (
    <div
      style={{ "--width": `${width}px` } as CSSProperties}
      className={clsx(
        "relative flex min-h-0 flex-col max-lg:flex-1 max-lg:border-t lg:w-(--width) lg:max-w-2/3 lg:shrink-0 lg:border-l",
        className,
      )}
    >
      <ResizeHandle label="Width of the thread" width={width} min={300} max={900} onResize={setWidth} />
      <div className="flex h-10 shrink-0 items-center gap-3 border-b px-3 max-lg:h-8">
        <h2 className="font-medium">Thread</h2>
        <span role="status" className="mr-auto flex min-w-0">
          <Activity task={task} />
        </span>
        {!task.trial && <TaskUsageLink task={task} />}
        <ModelLabel model={task.model} />
      </div>
      <ComposerField value={field}>
        <FollowingThread task={task} />
      </ComposerField>
      {!task.trial && <ThreadComposer task={task} field={field} />}
    </div>
  );
}

function ModelLabel({ model }: { model: Task["model"] }): ReactNode {
  if (!model) return null;
  if (model.scripted)
    return <Badge title="It follows the steps in a message. Connect a real model in Settings.">scripted model</Badge>;
  return (
    <span title={model.provider} className="truncate text-xs text-muted">
      {model.name}
    </span>
  );
}
