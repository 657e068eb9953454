import {
  ApiError,
  type Installation,
  installationApi,
  isQuickTasks,
  type Project,
  type Provider,
  projectApi,
  providerApi,
  type Task,
  taskApi,
} from "@deskhand/protocol";
import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useCallback } from "react";
import { api, hasStatus } from "./client.ts";
import { keys } from "./keys.ts";
import { useEvents } from "./provider.tsx";
import { listedIn, loadTasks } from "./task-events.ts";
import { useReply } from "./use-call.ts";

const projects = { queryKey: keys.projects, queryFn: () => api.call(projectApi.list, {}) };

/** The list leaves it out. Asked for by the id that means "my own", it can come with another. */
const builtInProject = (project: string) => ({
  queryKey: keys.builtInProject(project),
  queryFn: async (): Promise<Project[]> => [await api.call(projectApi.show, { project })],
});

export function useInstallation(): UseQueryResult<Installation> {
  return useReply(keys.installation, installationApi.show, {});
}

export function useProviders(): UseQueryResult<Provider[]> {
  return useReply(keys.providers, providerApi.list, {});
}

export function useProjects(): UseQueryResult<Project[]> {
  return useQuery(projects);
}

/** Taken from the list: showing one project also asks upstream for its startup script, which is slow. */
export function useProject(projectId: string): UseQueryResult<Project> {
  const select = useCallback(
    (all: Project[]) => {
      const project = isQuickTasks(projectId) ? all[0] : all.find(({ id }) => id === projectId);
      if (!project) throw new ApiError(404, "not_found", "There is no such project. It may have been deleted.");
      return project;
    },
    [projectId],
  );
  return useQuery<Project[], Error, Project>({
    ...(isQuickTasks(projectId) ? builtInProject(projectId) : projects),
    select,
  });
}

const PAGE = 500;
const RECENT = 100;

async function allTasks(filter: { project?: string; live?: boolean }): Promise<Task[]> {
  const tasks: Task[] = [];
  for (;;) {
    const page = await api.call(taskApi.list, { query: { ...filter, limit: PAGE, before: tasks.at(-1)?.id } });
    tasks.push(...page);
    if (page.length < PAGE) return tasks;
  }
}

async function liveAndRecent(): Promise<Task[]> {
  const [recent, live] = await Promise.all([
    api.call(taskApi.list, { query: { limit: RECENT } }),
    allTasks({ live: true }),
  ]);
  // A live task that is not among the recent ones is older than them all.
  return [...new Map([...recent, ...live].map((task) => [task.id, task])).values()];
}

/** Newest first, without trials: all of a project's tasks or, given no project, the live and the most recent of any. */
export function useTasks(projectId?: string, enabled = true): UseQueryResult<Task[]> {
  const events = useEvents();
  return useQuery({
    queryKey: keys.tasks(projectId),
    enabled,
    queryFn: () =>
      loadTasks(events, listedIn(projectId), () => (projectId ? allTasks({ project: projectId }) : liveAndRecent())),
  });
}

/** Null when there is no such task, or once it is deleted. */
export function useTask(taskId: string): UseQueryResult<Task | null> {
  const events = useEvents();
  async function load(): Promise<Task[]> {
    try {
      return [await api.call(taskApi.show, { task: taskId })];
    } catch (error) {
      if (hasStatus(error, 404)) return [];
      throw error;
    }
  }
  return useQuery({
    queryKey: keys.task(taskId),
    enabled: taskId !== "",
    queryFn: async () => (await loadTasks(events, ({ id }) => id === taskId, load))[0] ?? null,
  });
}
