import { type Summary, summaryApi, type Task } from "@deskhand/protocol";
import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { api, keys, useProject } from "../../data/index.ts";

/** It is loaded again when the diff changes, or anything else that its verdict rests on. */
export function useSummary(task: Task): UseQueryResult<Summary> {
  const { id, stage, outcome, summary, conflict, checklist, checks } = task;
  const wanted = useProject(task.projectId).data?.settings.checks;
  return useQuery({
    queryKey: [...keys.changes(id), "summary", { stage, outcome, summary, conflict, checklist, checks, wanted }],
    queryFn: () => api.call(summaryApi.show, { task: id }),
    placeholderData: (earlier, query) => (query?.queryKey[1] === id ? earlier : undefined),
    gcTime: 0,
  });
}
