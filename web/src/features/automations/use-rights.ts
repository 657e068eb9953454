import { useCan, useMe } from "../../data/index.ts";

export function useRights(projectId: string): { mayRun: boolean; mayEdit: boolean; isTeam: boolean } {
  return {
    mayRun: useCan("work", { projectId }),
    mayEdit: useCan("maintain", { projectId }),
    isTeam: useMe().data?.team ?? false,
  };
}
