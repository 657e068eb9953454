import { type CommentPlace, commentApi, type Discussion } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { api, keys } from "../../data/index.ts";

/** The posted comments on a task's plan, or on its changes. */
export function useDiscussions(taskId: string, on: CommentPlace["on"]): Discussion[] {
  const { data = [] } = useQuery({
    queryKey: keys.comments(taskId),
    queryFn: () => api.call(commentApi.list, { task: taskId }),
  });
  return data.filter(({ place }) => place.on === on);
}

export const isOpen = ({ resolvedBy }: Discussion): boolean => resolvedBy === null;
