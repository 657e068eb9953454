import type { Task } from "@deskhand/protocol";
import { FileDiff } from "lucide-react";
import type { ReactNode } from "react";
import { Empty } from "../../ui/index.ts";

export function NoChanges({
  task,
  repositories,
  narrowed,
}: {
  task: Task;
  repositories: number;
  narrowed: boolean;
}): ReactNode {
  if (narrowed) return <Empty icon={FileDiff} title="Nothing has changed since your last review" />;
  const expected = ["backlog", "planning", "plan_review", "implementing"].includes(task.stage);
  return (
    <Empty icon={FileDiff} title={expected ? "No changes yet" : "No changes"}>
      {repositories === 0 && task.stage !== "backlog" && !task.branch
        ? "This task has no repository, so there is nothing to compare."
        : expected && "The agent's work shows up here as it goes, committed or not."}
    </Empty>
  );
}
