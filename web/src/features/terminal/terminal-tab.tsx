import "@xterm/xterm/css/xterm.css";
import { sockets, type Task } from "@deskhand/protocol";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { socketUrl } from "../../data/index.ts";
import { SteeringWarning } from "../approval/steering-warning.tsx";
import { ScreenNotice } from "../screen/screen-notice.tsx";
import { attachTerminal, TERMINAL_FONT } from "./attach-terminal.ts";

function Shell({ task }: { task: Task }): ReactNode {
  const taskId = task.id;
  const target = useRef<HTMLDivElement>(null);
  const frame = useRef<HTMLElement>(null);
  const [trouble, setTrouble] = useState<string | null>("Connecting…");
  useEffect(() => {
    const url = socketUrl(sockets.terminal, { task: taskId });
    const onEscape = () => frame.current?.focus();
    let wanted = true;
    let detach: (() => void) | undefined;
    function attach(): void {
      if (wanted && target.current)
        detach = attachTerminal({ url, target: target.current, onTrouble: setTrouble, onEscape });
    }
    // xterm.js measures its cells once, so the font has to be there first.
    document.fonts.load(`13px ${TERMINAL_FONT}`).then(attach, attach);
    return () => {
      wanted = false;
      detach?.();
    };
  }, [taskId]);
  return (
    <section ref={frame} aria-label="Terminal" tabIndex={-1} className="absolute inset-0 flex flex-col outline-none">
      <SteeringWarning task={task} deed="type here" className="px-3 pt-2 text-amber-300" />
      <div ref={target} className="mt-3 ml-3 min-h-0 flex-1 overflow-hidden [&_.xterm-viewport]:bg-transparent!" />
      <p role="status" className="truncate px-3 py-1.5 text-xs text-zinc-400">
        {trouble ?? "This shell keeps running when you leave. Shift+Escape gives the keyboard back to the page."}
      </p>
    </section>
  );
}

export function TerminalTab({ task }: { task: Task }): ReactNode {
  return (
    <div className="relative min-h-0 flex-1 bg-[#14161b]">
      {task.sandbox.state === "running" ? (
        <Shell key={task.id} task={task} />
      ) : (
        <ScreenNotice task={task} stream={{ state: "connecting" }} />
      )}
    </div>
  );
}
