import type { ChangedFile } from "@deskhand/protocol";
import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "../../ui/index.ts";

export const statuses: Record<ChangedFile["status"], { label: string; tone: Tone }> = {
  added: { label: "Added", tone: "success" },
  modified: { label: "Modified", tone: "neutral" },
  deleted: { label: "Deleted", tone: "danger" },
  renamed: { label: "Renamed", tone: "accent" },
};

export function Counts({ additions, deletions }: Pick<ChangedFile, "additions" | "deletions">): ReactNode {
  return (
    <span className="flex shrink-0 gap-1.5 text-xs tabular-nums">
      {additions > 0 && <span className="text-success">+{additions.toLocaleString("en")}</span>}
      {deletions > 0 && <span className="text-danger">−{deletions.toLocaleString("en")}</span>}
    </span>
  );
}

export function pathLabel({ path, oldPath }: ChangedFile): string {
  return oldPath && oldPath !== path ? `${oldPath} → ${path}` : path;
}

interface Props {
  file: ChangedFile;
  collapsed: boolean;
  onToggle: () => void;
}

export function FileHeader({ file, collapsed, onToggle }: Props): ReactNode {
  const { label, tone } = statuses[file.status];
  return (
    <button
      type="button"
      aria-expanded={!collapsed}
      title={pathLabel(file)}
      onClick={onToggle}
      className="flex h-9 w-full items-center gap-2 border-y bg-canvas px-3 text-left -outline-offset-2"
    >
      <ChevronRight aria-hidden className={clsx("size-3.5 shrink-0 text-muted", !collapsed && "rotate-90")} />
      <span dir="rtl" className="truncate font-mono text-xs font-medium">
        <bdi>{pathLabel(file)}</bdi>
      </span>
      {file.status !== "modified" && <Badge tone={tone}>{label}</Badge>}
      {file.uncommitted && <Badge tone="warning">Uncommitted</Badge>}
      <span className="ml-auto">
        <Counts {...file} />
      </span>
    </button>
  );
}
