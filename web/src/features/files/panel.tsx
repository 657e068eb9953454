import { ChevronRight } from "lucide-react";
import { type ReactNode, useId } from "react";
import type { Crumb } from "./file-paths.ts";
import { type DropHandlers, useDrop } from "./uploads/use-drop.ts";

interface Props {
  title: string;
  actions?: ReactNode;
  drop?: DropHandlers;
  /** Says where a drop goes, if that is not the folder that is shown. */
  dropHint?: string;
  children: ReactNode;
}

export function Panel({ title, actions, drop = {}, dropHint, children }: Props): ReactNode {
  const id = useId();
  return (
    <section
      aria-labelledby={id}
      className="group/files relative flex min-h-0 min-w-0 flex-1 basis-0 flex-col -outline-offset-2 outline-accent data-over:bg-accent-soft/40 data-over:outline-2"
      {...useDrop(drop)}
    >
      <div className="flex h-10 shrink-0 items-center gap-1 pr-2 pl-3">
        <h2 id={id} className="mr-1 font-medium whitespace-nowrap">
          {title}
        </h2>
        <div className="ml-auto flex items-center gap-1">{actions}</div>
      </div>
      {children}
      {dropHint && (
        <div className="pointer-events-none absolute inset-0.5 hidden items-center justify-center bg-accent-soft/90 font-medium group-data-over/files:flex">
          {dropHint}
        </div>
      )}
    </section>
  );
}

function CrumbButton({
  label,
  current,
  drop,
  onOpen,
}: {
  label: string;
  current: boolean;
  drop: DropHandlers;
  onOpen: () => void;
}): ReactNode {
  return (
    <button
      type="button"
      aria-current={current ? "location" : undefined}
      className="h-6 max-w-40 min-w-6 truncate rounded px-1.5 text-muted -outline-offset-2 hover:bg-hover hover:text-fg aria-[current]:text-fg data-over:bg-accent-soft"
      onClick={onOpen}
      {...useDrop(drop)}
    >
      {label}
    </button>
  );
}

interface CrumbsProps {
  label: string;
  crumbs: Crumb[];
  onOpen: (path: string) => void;
  dropInto?: (path: string) => DropHandlers;
  children?: ReactNode;
}

export function Crumbs({ label, crumbs, onOpen, dropInto, children }: CrumbsProps): ReactNode {
  return (
    <div className="flex min-h-9 shrink-0 items-center gap-2 border-y bg-subtle px-1.5 py-1 text-xs">
      <nav aria-label={label} className="flex max-h-18 min-w-0 flex-1 flex-wrap items-center overflow-y-auto">
        {crumbs.map(({ label, path }, index) => (
          <span key={path} className="flex items-center">
            {index > 0 && <ChevronRight aria-hidden className="size-3 text-muted" />}
            <CrumbButton
              label={label}
              current={index === crumbs.length - 1}
              drop={dropInto?.(path) ?? {}}
              onOpen={() => onOpen(path)}
            />
          </span>
        ))}
      </nav>
      {children}
    </div>
  );
}

export function PanelFooter({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="flex h-8 shrink-0 items-center justify-between gap-3 border-t px-3 text-xs whitespace-nowrap text-muted">
      {children}
    </div>
  );
}
