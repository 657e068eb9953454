import type { Task } from "@deskhand/protocol";
import { clsx } from "clsx";
import { type MouseEvent, type ReactNode, useRef } from "react";
import { DesktopInput } from "../control/desktop-input.tsx";
import type { Control } from "../control/use-control.ts";
import { ScreenNotice } from "./screen-notice.tsx";
import { useStream } from "./use-stream.ts";
import { useView } from "./use-view.ts";

interface Props {
  task: Task;
  /** A small desktop without focus is updated only about twice a second. */
  focused?: boolean;
  control?: Control;
  onPress?: () => void;
}

/** A task's desktop, scaled to fill its parent: the live picture, or why there is none. Unseen, it costs nothing. */
export function Screen({ task, focused = true, control, onPress }: Props): ReactNode {
  const target = useRef<HTMLDivElement>(null);
  const keyboard = useRef<HTMLTextAreaElement>(null);
  const running = task.sandbox.state === "running";
  const view = useView(target);
  const key = control?.key ?? null;
  const pace = focused || key || view === "large" ? "full" : "tile";
  const stream = useStream(task.id, target, { open: running && view !== "unseen", pace, key });
  const live = running && stream.state === "live";

  // Taken on the way down, since noVNC swallows mouse events. Left alone, a press would also clear the focus.
  function press(event: MouseEvent): void {
    if (key) {
      keyboard.current?.focus({ preventScroll: true });
      return;
    }
    event.preventDefault();
    event.stopPropagation();
    onPress?.();
  }

  return (
    <div className="relative size-full overflow-hidden bg-zinc-950">
      <div
        ref={target}
        role="img"
        aria-label={live ? "Live desktop" : "Desktop"}
        onMouseDownCapture={press}
        onClickCapture={press}
        className={clsx(
          "absolute inset-0 *:overflow-hidden!",
          !key && (onPress ? "cursor-text [&_canvas]:cursor-text!" : "[&_canvas]:cursor-default!"),
          !key && "pointer-coarse:[&_canvas]:pointer-events-none",
        )}
      />
      {live && control && key && <DesktopInput viewer={stream.viewer} control={control} field={keyboard} />}
      {!live && <ScreenNotice task={task} stream={stream} />}
    </div>
  );
}
