import { type Changes, changeApi, type Task } from "@deskhand/protocol";
import type { UseQueryResult } from "@tanstack/react-query";
import { GitMerge } from "lucide-react";
import { type ReactNode, useState } from "react";
import { keys, useAllowed, useReply } from "../../data/index.ts";
import { Button } from "../../ui/index.ts";
import { MergeDialog } from "./merge-dialog.tsx";
import { useLineDrafts } from "./use-line-drafts.ts";

export function useChanges(task: string): UseQueryResult<Changes> {
  return useReply([...keys.changes(task), "base"], changeApi.list, { task, query: { since: "base" } });
}

/** For a page that does not show the diff. */
export function MergeButton({ task, primary }: { task: Task; primary?: boolean }): ReactNode {
  const [open, setOpen] = useState(false);
  const { data: changes, refetch } = useChanges(task.id);
  const mayMerge = useAllowed("work");
  const unsent = useLineDrafts(task.id).ready.length;
  return (
    <>
      {mayMerge && task.stage === "code_review" && (
        <Button
          variant={primary ? "primary" : "secondary"}
          icon={GitMerge}
          disabled={!changes}
          onClick={() => setOpen(true)}
        >
          Merge…
        </Button>
      )}
      {open && changes && (
        <MergeDialog
          task={task}
          repositories={changes.repositories}
          warnings={changes.warnings}
          unsent={unsent}
          onRefused={() => void refetch()}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}
