import { type ProjectUsage, type Task, type TaskUsage, usageApi } from "@deskhand/protocol";
import type { UseQueryResult } from "@tanstack/react-query";
import { useReply } from "../../data/index.ts";

// The keys start with the topic and the project, so that its `changed` events reload them.

export function useTaskUsage({ id, projectId }: Task): UseQueryResult<TaskUsage> {
  return useReply(["usage", projectId, id], usageApi.task, { task: id });
}

export function useProjectUsage(project: string): UseQueryResult<ProjectUsage> {
  return useReply(["usage", project], usageApi.project, { project });
}
