import { plural, type Task } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { LinkButton } from "../../ui/index.ts";
import { paths } from "../../ui/navigation/index.ts";
import { Counts } from "../changes/file-header.tsx";
import { MergeButton, useChanges } from "../changes/merge-button.tsx";
import { CheckActions } from "../checks/check-actions.tsx";
import { ReplyField } from "../composer/reply-field.tsx";
import { OpenPullButton } from "../forges/open-pull-dialog.tsx";
import { Gist } from "../verdict/gist.tsx";

const LISTED_FILES = 5;

function ChangedFiles({ taskId }: { taskId: string }): ReactNode {
  const repositories = useChanges(taskId).data?.repositories ?? [];
  const files = repositories.flatMap(({ repository, files }) => files.map((file) => ({ ...file, repository })));
  return (
    <ul className="space-y-1 text-xs">
      {files.slice(0, LISTED_FILES).map(({ repository, path, additions, deletions }) => (
        <li key={`${repository}/${path}`} className="flex gap-3">
          <code className="truncate">{path}</code>
          <Counts additions={additions} deletions={deletions} />
        </li>
      ))}
      {files.length > LISTED_FILES && (
        <li className="text-muted">and {plural(files.length - LISTED_FILES, "more file")}</li>
      )}
    </ul>
  );
}

/** Work that waits for its review, whether or not its checks have passed. */
export function CodeReview({ task }: { task: Task }): ReactNode {
  const unmet = task.needs?.kind === "checks";
  return (
    <>
      <Gist task={task} />
      <ChangedFiles taskId={task.id} />
      <div className="flex flex-wrap items-end gap-2">
        <LinkButton href={paths.task(task.id, unmet ? "checks" : "changes")} variant="primary">
          {unmet ? "Read the logs" : "Read the diff"}
        </LinkButton>
        {unmet && <CheckActions task={task} />}
        <OpenPullButton task={task} />
        <MergeButton task={task} />
        <ReplyField task={task} placeholder="Ask for a change…" />
      </div>
    </>
  );
}
