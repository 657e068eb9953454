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

/** The keys of these topics go on with the id that their events carry. */
const NARROW = [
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
];

function* outdatedBy(
  { topic, id }: Extract<SocketEvent, { type: "changed" }>,
  me: Me | undefined,
): Generator<QueryKey> {
  yield id !== null && NARROW.includes(topic) ? [topic, id] : [topic];
  // What a person may see has changed, and with it every list.
  if (topic === "people" && id === me?.person.id) yield [];
  // A task's usage names the budget that it takes from its project.
  if (topic === "projects") yield ["usage"];
  // An automation that has paused itself may wait for this person, also when its maker's role has changed.
  if (["automations", "people", "projects"].includes(topic)) yield keys.pausedAutomations;
  // A newer commit makes an opinion stale.
  if (topic === "changes" && id) yield keys.opinions(id);
  // A task with no recording says whether its project records.
  if (topic === "projects") yield ["recording"];
  // What builds an environment, and whether it is outdated, follow from the scripts and the settings.
  if (["startup", "projects"].includes(topic)) yield ["environment"];
}

export function keepCurrent(queries: QueryClient, event: SocketEvent): void {
  if (event.type === "connection" && event.state === "open") void reload(queries, []);
  if (event.type === "changed")
    for (const key of outdatedBy(event, queries.getQueryData(keys.me))) void reload(queries, key);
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
