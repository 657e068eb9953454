import { type ProjectUsage, type SourcedPrice, type Task, type TaskUsage, usageApi } from "@deskhand/protocol";
import type { UseQueryResult } from "@tanstack/react-query";
import { useReply } from "../../data/index.ts";

export function usePrices(): UseQueryResult<SourcedPrice[]> {
  return useReply(["prices"], usageApi.prices, {});
}

// These keys start with the topic and the project, so that its `changed` events reload them.

export function useTaskUsage({ id, projectId }: Task): UseQueryResult<TaskUsage> {
  return useReply(["usage", projectId, id], usageApi.task, { task: id });
}

export function useProjectUsage(project: string): UseQueryResult<ProjectUsage> {
  return useReply(["usage", project], usageApi.project, { project });
}
