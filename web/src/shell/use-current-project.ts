import { useTask } from "../data/index.ts";
import type { Place } from "../ui/navigation/index.ts";

/** The id of the project that the page is about, if any. */
export function useCurrentProject(place: Place): string | undefined {
  const task = useTask(place.page === "task" ? place.taskId : undefined);
  return "projectId" in place ? place.projectId : task.data?.projectId;
}
