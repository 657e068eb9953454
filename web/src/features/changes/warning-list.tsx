import { placeOfWarning, type Warning, type WarningKind } from "@deskhand/protocol";
import { clsx } from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import { Badge, type Tone } from "../../ui/index.ts";
import { paths } from "../../ui/navigation/index.ts";
import { fileKey } from "../diff/rows.ts";

const kinds: Record<WarningKind, { label: string; tone: Tone }> = {
  secret: { label: "Likely secret", tone: "danger" },
  conflict_markers: { label: "Conflict", tone: "danger" },
  encoding: { label: "Damaged text", tone: "danger" },
  nested_repository: { label: "Nested repository", tone: "danger" },
  test_deleted: { label: "Deleted test", tone: "warning" },
  test_skipped: { label: "Skipped test", tone: "warning" },
  test_config: { label: "Test setup", tone: "warning" },
  ci: { label: "CI", tone: "warning" },
  large_file: { label: "Large file", tone: "warning" },
  unread: { label: "Not read", tone: "neutral" },
};

interface Props {
  taskId: string;
  warnings: Warning[];
  className?: string;
  /** One of them was followed to its file. */
  onFollow?: () => void;
}

/** Warnings about a task's work. Each leads to its file in the task's diff, from whatever page it is on. */
export function WarningList({ taskId, warnings, className, onFollow }: Props): ReactNode {
  if (warnings.length === 0) return null;
  return (
    <ul aria-label="Warnings" className={clsx("overflow-y-auto p-1", className)}>
      {warnings.map((warning) => {
        const { kind, repository, path, text, uncommitted } = warning;
        const file = fileKey(repository, path);
        return (
          <li key={`${kind} ${file}`}>
            <Link
              href={`${paths.task(taskId, "changes")}?${new URLSearchParams({ file })}`}
              prefetch={false}
              onClick={() => onFollow?.()}
              className="flex flex-wrap items-center gap-x-2 rounded-md px-2 py-1 text-xs -outline-offset-2 wrap-anywhere hover:bg-subtle"
            >
              <Badge tone={kinds[kind].tone}>{kinds[kind].label}</Badge>
              <code className="font-medium">{placeOfWarning(warning, warnings)}</code>
              {uncommitted && <Badge>Uncommitted</Badge>}
              <span className="text-muted">{text}</span>
            </Link>
          </li>
        );
      })}
    </ul>
  );
}
