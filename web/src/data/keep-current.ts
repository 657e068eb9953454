import type { Me, Task } from "@deskhand/protocol";
import type { QueryClient, QueryKey } from "@tanstack/react-query";
import type { SocketEvent } from "./event-socket.ts";
import { keys } from "./keys.ts";
import { applyToTasks, listedIn } from "./task-events.ts";

/** A load under way may predate the change. Cancelling it could starve a busy view, so it is followed by another. */
export async function reload(queries: QueryClient, queryKey: QueryKey): Promise<void> {
  const wasLoading = queries.isFetching({ queryKey }) > 0;
  await queries.invalidateQueries({ queryKey }, { cancelRefetch: false });
  if (wasLoading) await queries.invalidateQueries({ queryKey }, { cancelRefetch: false });
}

export function keepCurrent(queries: QueryClient, event: SocketEvent): void {
  if (event.type === "connection" && event.state === "open") void reload(queries, []);
  if (event.type === "changed") {
    const narrow =
      event.id !== null &&
      [
        "automations",
        "startup",
        "environment",
        "plan",
        "changes",
        "opinions",
        "comments",
        "usage",
        "network",
        "recording",
      ].includes(event.topic);
    void reload(queries, narrow ? [event.topic, event.id] : [event.topic]);
  }
  // What a person may see has changed, and with it every list.
  if (event.type === "changed" && event.topic === "people" && event.id === queries.getQueryData<Me>(keys.me)?.person.id)
    void reload(queries, []);
  // A task's usage names the budget that it takes from its project.
  if (event.type === "changed" && event.topic === "projects") void reload(queries, ["usage"]);
  // An automation that has paused itself may wait for this person, also when its maker's role has changed.
  if (event.type === "changed" && ["automations", "people", "projects"].includes(event.topic))
    void reload(queries, keys.pausedAutomations);
  // A newer commit makes an opinion stale.
  if (event.type === "changed" && event.topic === "changes" && event.id) void reload(queries, keys.opinions(event.id));
  // A task with no recording says whether its project records.
  if (event.type === "changed" && event.topic === "projects") void reload(queries, ["recording"]);
  // What builds an environment, and whether it is outdated, follow from the scripts and the settings.
  if (event.type === "changed" && ["startup", "projects"].includes(event.topic)) void reload(queries, ["environment"]);
  if (event.type === "task") queries.setQueryData<Task | null>(keys.task(event.task.id), (old) => old && event.task);
  if (event.type === "task_deleted") queries.setQueryData<Task | null>(keys.task(event.taskId), (old) => old && null);
  // Its stored files went with it, and other threads may have cards for them.
  if (event.type === "task_deleted") void reload(queries, keys.files);
  if (event.type === "task" || event.type === "task_deleted") {
    queries.setQueryData<Task[]>(
      keys.needs,
      (old) => old && applyToTasks(old, event, listedIn(null)).filter(({ needs }) => needs),
    );
    for (const [key, tasks] of queries.getQueriesData<Task[]>({ queryKey: keys.taskLists })) {
      if (tasks) queries.setQueryData(key, applyToTasks(tasks, event, listedIn(key[1])));
    }
  }
}
