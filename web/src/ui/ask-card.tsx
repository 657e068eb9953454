import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

type Props = { open: boolean; icon: LucideIcon; title: string; children: ReactNode };

/** Something that was asked in a thread. It stands out while it is `open` for an answer. */
export function AskCard({ open, icon: Icon, title, children }: Props): ReactNode {
  return (
    <div className={clsx("space-y-2 rounded-lg border px-3 py-2.5", open && "border-warning/40 bg-warning-soft")}>
      <p className={clsx("flex items-center gap-1.5 text-xs font-medium", open ? "text-warning" : "text-muted")}>
        <Icon aria-hidden className="size-3.5 shrink-0" />
        {title}
      </p>
      {children}
    </div>
  );
}
