import { X } from "lucide-react";
import type { ReactNode } from "react";
import { useTask } from "../../data/index.ts";
import { Activity, IconButton } from "../../ui/index.ts";
import { type Change, type Layout, shownIn } from "../wall-layout/layout.ts";
import { focusPanel } from "./panel.tsx";

function Chip({ id, onPick, onRemove }: { id: string; onPick(): void; onRemove(): void }): ReactNode {
  const task = useTask(id).data;
  const title = task?.comparison?.label ?? task?.title ?? "Task";
  return (
    <li className="flex shrink-0 items-center rounded-md border bg-raised">
      <button
        type="button"
        onClick={onPick}
        className="flex h-7 max-w-56 items-center gap-2 rounded-md pl-2.5 text-xs font-medium"
      >
        {task && <Activity task={task} dotOnly />}
        <span className="truncate">{title}</span>
      </button>
      <IconButton icon={X} label={`Remove ${title}`} onClick={onRemove} />
    </li>
  );
}

/** The panels that are minimized, or behind a maximized one. They hold no stream. */
export function Dock({ layout, change }: { layout: Layout; change(change: Change): void }): ReactNode {
  const shown = shownIn(layout);
  const hidden = layout.panels.filter((panel) => !shown.includes(panel));
  if (hidden.length === 0) return null;
  function pick(id: string): void {
    change({ do: layout.maximized === null ? "restore" : "maximize", id });
    requestAnimationFrame(() => focusPanel(id));
  }
  return (
    <ul aria-label="Hidden panels" className="flex shrink-0 gap-1.5 overflow-x-auto border-t px-2.5 py-1.5">
      {hidden.map(({ id }) => (
        <Chip key={id} id={id} onPick={() => pick(id)} onRemove={() => change({ do: "remove", id })} />
      ))}
    </ul>
  );
}
