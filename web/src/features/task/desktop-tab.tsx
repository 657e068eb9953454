import { defaultProjectSettings, type Task } from "@deskhand/protocol";
import { clsx } from "clsx";
import { Keyboard, Maximize2, Minimize2 } from "lucide-react";
import { type CSSProperties, type ReactNode, useRef } from "react";
import { useAllowed, useProject } from "../../data/index.ts";
import { Activity, Button, IconButton } from "../../ui/index.ts";
import { useMaximized } from "../../ui/navigation/index.ts";
import { useShortcuts } from "../../ui/use-shortcuts.ts";
import { ControlBar } from "../control/control-bar.tsx";
import { type Control, useControl } from "../control/use-control.ts";
import { SteerableScreen } from "../steerable-screen/steerable-screen.tsx";
import { LatestAction } from "../timeline/latest-action.tsx";
import { usePlayhead } from "../timeline/playhead.tsx";
import { Replay } from "../timeline/replay.tsx";
import { TimelineBar } from "../timeline/timeline-bar.tsx";

function Caption({ task, control }: { task: Task; control: Control }): ReactNode {
  const [, setMaximized] = useMaximized();
  const mayWork = useAllowed("work");
  const past = usePlayhead().moment !== null;
  return (
    <div className="flex min-h-9 items-center justify-end gap-2 pl-1 text-xs text-muted max-lg:pr-2 max-lg:pl-3">
      <span className={clsx("min-w-0 flex-1 truncate", (control.key || task.control) && "max-sm:hidden")}>
        <LatestAction task={task} />
      </span>
      {mayWork && !past && task.sandbox.state === "running" && (control.key || !task.control) && (
        <span className="mr-2 flex min-w-0 items-center gap-2 max-lg:hidden">
          <Keyboard aria-hidden className="size-3.5 shrink-0" />
          <span className="truncate">
            {control.key ? "Shift+Escape releases control" : "Click the desktop and type to steer the agent"}
          </span>
        </span>
      )}
      {(!past || control.asked) && <ControlBar task={task} control={control} />}
      <IconButton icon={Maximize2} label="Maximize" onClick={() => setMaximized(true)} />
    </div>
  );
}

export function DesktopTab({ task }: { task: Task }): ReactNode {
  const field = useRef<HTMLTextAreaElement>(null);
  const control = useControl(task);
  const [maximized, setMaximized] = useMaximized();
  const { width, height } = (useProject(task.projectId).data?.settings ?? defaultProjectSettings).resolution;
  const { moment, go } = usePlayhead();
  useShortcuts({
    "/": () => field.current?.focus(),
    f: () => setMaximized(!maximized),
    Escape: moment ? () => go(null) : maximized ? () => setMaximized(false) : undefined,
  });
  // Both sizes share one tree, so that maximizing does not drop the stream.
  return (
    <div
      style={{ "--ratio": width / height } as CSSProperties}
      className={clsx(
        "relative min-h-0 flex-1 bg-canvas",
        maximized ? "flex flex-col" : "lg:flex lg:items-center lg:justify-center lg:px-3 lg:pt-3 lg:@container-[size]",
      )}
    >
      {maximized && (
        <div className="flex min-h-9 shrink-0 flex-wrap items-center justify-end gap-x-3 border-b bg-surface py-0.5 pr-1 pl-3">
          <h1 className="min-w-0 flex-1 basis-12 truncate text-xs font-medium">{task.title}</h1>
          {moment && (
            <span className="max-w-1/2 truncate text-xs text-muted">
              <LatestAction task={task} />
            </span>
          )}
          <Activity task={task} />
          <div className="empty:hidden max-sm:order-last max-sm:w-full max-sm:pr-2 max-sm:pb-1">
            {(!moment || control.asked) && <ControlBar task={task} control={control} />}
          </div>
          <Button size="sm" variant="ghost" icon={Minimize2} onClick={() => setMaximized(false)}>
            Restore
          </Button>
        </div>
      )}
      <div className={maximized ? "flex min-h-0 flex-1 flex-col" : "lg:w-[min(100cqw,(100cqh-5rem)*var(--ratio))]"}>
        <div
          className={
            maximized
              ? "min-h-0 flex-1"
              : "aspect-(--ratio) w-full overflow-hidden max-lg:max-h-[45dvh] lg:rounded-lg lg:shadow-float lg:ring-1 lg:ring-line-strong"
          }
        >
          <Replay taskId={task.id}>
            <SteerableScreen task={task} field={field} control={control} />
          </Replay>
        </div>
        <div className={maximized ? "px-2 pb-1" : "pt-1"}>
          <TimelineBar task={task} />
        </div>
        {!maximized && <Caption task={task} control={control} />}
      </div>
    </div>
  );
}
