import { automationApi, isNeedOf, type PausedAutomation, type Task, taskApi, whoseNeed } from "@deskhand/protocol";
import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { api } from "./client.ts";
import { keys } from "./keys.ts";
import { useEvents } from "./provider.tsx";
import { listedIn, loadTasks } from "./task-events.ts";
import { useReply } from "./use-call.ts";
import { useMe } from "./use-me.ts";

/** The tasks of every project that wait for this person, or for anyone, newest first. */
export function useNeeds(whose: "mine" | "everyone" = "mine"): UseQueryResult<Task[]> {
  const events = useEvents();
  const { data: me, isPending } = useMe();
  // Everyone's are kept, so that an event which hands a need over is all that it takes to show it.
  const load = () => api.call(taskApi.needs, { query: { everyone: true } });
  return useQuery({
    queryKey: keys.needs,
    queryFn: async () => (await loadTasks(events, listedIn(null), load)).filter(({ needs }) => needs),
    enabled: !isPending,
    select: (tasks) => (whose === "mine" && me ? tasks.filter((task) => isNeedOf(task, me)) : tasks),
  });
}

/** The automations that have paused themselves, and wait for this person. */
export const usePausedAutomations = (): PausedAutomation[] =>
  useReply(keys.pausedAutomations, automationApi.needs, {}).data ?? [];

/** How many things wait for this person. */
export const useNeedCount = (): number => (useNeeds().data?.length ?? 0) + usePausedAutomations().length;

/** Whom a task needs, as the end of a sentence. A view-only link is told of nobody, and so reads "you". */
export function useWhomItNeeds(task: Task): string {
  const me = useMe().data;
  return !me || isNeedOf(task, me) ? "you" : (whoseNeed(task)?.name ?? "a member");
}
