import { changeApi, describeUpdate, type RepositoryChanges, type Task } from "@deskhand/protocol";
import { GitPullRequestArrow } from "lucide-react";
import type { ReactNode } from "react";
import { useCall } from "../../data/index.ts";
import { Button, toast } from "../../ui/index.ts";

export function UpdateButton({ task, repositories }: { task: Task; repositories: RepositoryChanges[] }): ReactNode {
  const update = useCall(changeApi.update, {
    onError: toast.error,
    onSuccess(updates) {
      const moved = updates.filter(({ result }) => result !== "current");
      const text = (moved.length > 0 ? moved : updates).map(describeUpdate).join(" ");
      if (moved.some(({ result }) => result === "conflict")) toast.error(text);
      else toast.success(text);
    },
  });
  if ((task.stage !== "code_review" && task.stage !== "implementing") || task.working) return null;
  const behind = repositories.reduce((total, repository) => total + repository.behind, 0);
  return (
    <Button
      variant="ghost"
      icon={GitPullRequestArrow}
      busy={update.isPending}
      onClick={() => update.mutate({ task: task.id })}
    >
      Update from base{behind > 0 && ` (${behind} behind)`}
    </Button>
  );
}
