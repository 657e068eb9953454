import { pathOf, type Task, taskApi } from "@deskhand/protocol";
import { clsx } from "clsx";
import { CircleAlert, Clock, Loader, MonitorOff, Moon, Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAllowed } from "../../data/index.ts";
import { CallButton, Output, useNow } from "../../ui/index.ts";
import { explain } from "./explain.ts";
import type { StreamStatus } from "./watch-screen.ts";

const icons = { busy: Loader, waiting: Clock, asleep: Moon, ended: MonitorOff, failed: CircleAlert };

function LastFrame({ task }: { task: Task }): ReactNode {
  const [loaded, setLoaded] = useState(false);
  const { attempt, state } = task.sandbox;
  // The query only makes the browser ask again once there may be a newer frame.
  const source = pathOf(taskApi.screenshot, { task: task.id, query: { at: `${attempt}-${state}` } });
  return (
    <img
      alt="The desktop's last frame"
      src={source}
      hidden={!loaded}
      onLoad={() => setLoaded(true)}
      onError={() => setLoaded(false)}
      className="absolute inset-0 size-full object-contain opacity-35"
    />
  );
}

/** Stands in for the picture, so that a desktop is never just black. */
export function ScreenNotice({ task, stream }: { task: Task; stream: StreamStatus }): ReactNode {
  const { state, attempt } = task.sandbox;
  const explanation = explain(task, stream, useNow(1000));
  const readOnly = !useAllowed("work");
  if (!explanation) return null;
  const { mood, title, detail, log, action } = explanation;
  const Icon = icons[mood];
  const hasFrame = state !== "running" && attempt > (state === "starting" ? 1 : 0);
  return (
    <div className="pointer-events-none absolute inset-0 flex p-3">
      {hasFrame && <LastFrame task={task} />}
      <div className="pointer-events-auto z-0 m-auto flex max-h-full max-w-lg min-w-0 flex-col items-center gap-2.5 overflow-y-auto rounded-xl border border-white/10 bg-zinc-900 px-6 py-4 text-center text-zinc-100 shadow-float">
        <div role="status">
          <p className="flex items-center justify-center gap-2 font-medium">
            <Icon
              aria-hidden
              className={clsx(
                "size-4 shrink-0",
                mood === "busy" && "animate-spin",
                mood === "failed" ? "text-red-400" : "text-zinc-400",
              )}
            />
            {title}
          </p>
          {detail && !(readOnly && action) && <p className="mt-1 text-zinc-400 wrap-anywhere">{detail}</p>}
        </div>
        {log && (
          <Output
            label="Last log lines"
            text={log}
            className="max-h-40 w-full rounded-md bg-black text-left text-zinc-300"
          />
        )}
        {action && !readOnly && (
          <CallButton
            variant="primary"
            size="sm"
            icon={Play}
            route={task.stage === "backlog" ? taskApi.start : taskApi.resume}
            input={{ task: task.id }}
            // Asleep, the whole picture is this button.
            className={clsx(mood === "asleep" && "after:absolute after:inset-0 hover:filter-none")}
          >
            {action}
          </CallButton>
        )}
      </div>
    </div>
  );
}
