import { type Environment, type EnvironmentLog, environmentApi } from "@deskhand/protocol";
import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { api, keys, useReply } from "../../data/index.ts";

const POLL_MS = 1000;
const MAX_SHOWN = 200_000;

export function useEnvironment(projectId: string): UseQueryResult<Environment> {
  return useReply(keys.environment(projectId), environmentApi.show, { project: projectId });
}

/** The end of the latest build's log. No event announces its lines, so a build under way is asked for what is new. */
export function useBuildLog(projectId: string, isBuilding: boolean): UseQueryResult<EnvironmentLog> {
  return useQuery({
    queryKey: [...keys.environment(projectId), "log"],
    async queryFn({ client, queryKey }) {
      const had = client.getQueryData<EnvironmentLog>(queryKey);
      const query = had?.build ? { build: had.build, end: had.end } : {};
      const next = await api.call(environmentApi.log, { project: projectId, query });
      const follows = had?.build === next.build && had.end + next.text.length === next.end;
      return { ...next, text: ((follows ? had.text : "") + next.text).slice(-MAX_SHOWN) };
    },
    refetchInterval: isBuilding && POLL_MS,
  });
}
