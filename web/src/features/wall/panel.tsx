import type { Task } from "@deskhand/protocol";
import { clsx } from "clsx";
import { SearchX } from "lucide-react";
import {
  type DragEvent,
  type KeyboardEvent,
  lazy,
  memo,
  type ReactNode,
  type RefObject,
  Suspense,
  useRef,
  useState,
} from "react";
import { ErrorBoundary } from "react-error-boundary";
import { InProject, takesMessages, useAllowed, useTask } from "../../data/index.ts";
import { Button, Empty, ErrorState, Loading, Pending } from "../../ui/index.ts";
import { StreamComposer } from "../composer/stream-composer.tsx";
import { ThreadComposer } from "../composer/thread-composer.tsx";
import { Screen } from "../screen/screen.tsx";
import type { Change, View } from "../wall-layout/layout.ts";
import { DRAGGED, PanelFooter, PanelHeader } from "./panel-bars.tsx";
import { useTyping } from "./use-typing.ts";

const Thread = lazy(async () => ({ default: (await import("../thread/thread.tsx")).Thread }));
const Changes = lazy(async () => ({ default: (await import("../changes/changes-tab.tsx")).ChangesTab }));

export function focusPanel(id: string): void {
  document.querySelector<HTMLElement>(`[data-panel="${CSS.escape(id)}"]`)?.focus();
}

interface BodyProps {
  task: Task;
  view: View;
  focused: boolean;
  field: RefObject<HTMLTextAreaElement | null>;
}

function Body({ task, view, focused, field }: BodyProps): ReactNode {
  const mayWork = useAllowed("work");
  return (
    <div className="relative flex min-h-0 flex-1 flex-col">
      {(view === "desktop" || view === "both") && (
        <div className={view === "both" ? "aspect-16/10 max-h-1/2 w-full shrink-0 border-b" : "min-h-0 flex-1"}>
          <Screen
            task={task}
            focused={focused}
            onPress={() => (field.current ? field.current.focus() : focusPanel(task.id))}
          />
        </div>
      )}
      <ErrorBoundary resetKeys={[view]} fallbackRender={({ error }) => <ErrorState error={error} />}>
        <Suspense fallback={<Loading />}>
          {view === "thread" && <Thread task={task} />}
          {(view === "changes" || view === "both") && <Changes task={task} />}
        </Suspense>
      </ErrorBoundary>
      {view === "thread" && <ThreadComposer task={task} field={field} />}
      {mayWork && takesMessages(task) && view !== "thread" && (
        <div className="z-30">
          <StreamComposer task={task} field={field} />
        </div>
      )}
    </div>
  );
}

interface Props {
  id: string;
  view: View;
  maximized: boolean;
  change(change: Change): void;
}

/** It follows its own task, and takes only plain values, so that it renders for no other's sake. */
export const TaskPanel = memo(function TaskPanel({ id, view, maximized, change }: Props): ReactNode {
  const { data: task, error, refetch } = useTask(id);
  const panel = useRef<HTMLElement>(null);
  const field = useRef<HTMLTextAreaElement>(null);
  useTyping(panel, field);
  const [focused, setFocused] = useState(false);
  const [underDrag, setUnderDrag] = useState(false);

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    const { key, target, currentTarget } = event;
    if (target === field.current && key === "Escape" && !event.nativeEvent.isComposing) currentTarget.focus();
  }

  function onDragOver(event: DragEvent): void {
    if (!event.dataTransfer.types.includes(DRAGGED)) return;
    event.preventDefault();
    setUnderDrag(true);
  }

  function onDrop(event: DragEvent): void {
    const moved = event.dataTransfer.getData(DRAGGED);
    setUnderDrag(false);
    if (!moved) return;
    event.preventDefault();
    change({ do: "move", id: moved, to: id });
  }

  const remove = <Button onClick={() => change({ do: "remove", id })}>Remove the panel</Button>;
  return (
    <section
      ref={panel}
      data-panel={id}
      aria-label={task ? `#${task.number} ${task.title}` : `Task ${id}`}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the focused panel takes the wall's keys, and typing
      tabIndex={0}
      onKeyDown={onKeyDown}
      onFocus={() => setFocused(true)}
      onBlur={({ currentTarget, relatedTarget }) => setFocused(currentTarget.contains(relatedTarget))}
      onDragOver={onDragOver}
      onDragLeave={() => setUnderDrag(false)}
      onDrop={onDrop}
      className={clsx(
        "group/panel @container/panel isolate flex min-h-0 min-w-0 flex-col overflow-hidden rounded-lg border bg-surface shadow-xs outline-none focus-within:border-accent focus-within:ring-2 focus-within:ring-accent/40",
        task?.needs && "border-amber-500/70",
        underDrag && "ring-3 ring-accent",
      )}
    >
      {task && (
        <InProject value={task.projectId}>
          <PanelHeader task={task} view={view} maximized={maximized} change={change} />
          <Body task={task} view={view} focused={focused || maximized} field={field} />
          <PanelFooter task={task} change={change} onAnswer={() => field.current?.focus()} />
        </InProject>
      )}
      {task === null && <Empty icon={SearchX} title="This task is gone" action={remove} />}
      {task === undefined && <Pending error={error} onRetry={refetch} />}
    </section>
  );
});
