import { isGrave, placeOfWarning, type Warning, type WarningKind } from "@deskhand/protocol";
import { clsx } from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import { Badge } from "../../ui/index.ts";
import { paths } from "../../ui/navigation/index.ts";
import { fileKey } from "../diff/rows.ts";

const labels: Record<WarningKind, string> = {
  secret: "Likely secret",
  conflict_markers: "Conflict",
  encoding: "Damaged text",
  nested_repository: "Nested repository",
  test_deleted: "Deleted test",
  test_skipped: "Skipped test",
  test_weakened: "Weakened test",
  test_config: "Test setup",
  ci: "CI",
  large_file: "Large file",
  unread: "Not read",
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
              href={paths.changesOfFile(taskId, file)}
              onClick={() => onFollow?.()}
              className="flex flex-wrap items-center gap-x-2 rounded-md px-2 py-1 text-xs -outline-offset-2 wrap-anywhere hover:bg-subtle"
            >
              <Badge tone={isGrave(warning) ? "danger" : kind === "unread" ? "neutral" : "warning"}>
                {labels[kind]}
              </Badge>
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
