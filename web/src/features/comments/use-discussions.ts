import { type CommentPlace, commentApi, type Discussion } from "@deskhand/protocol";
import { keys, useReply } from "../../data/index.ts";

/** The posted comments on a task's plan, or on its changes. */
export function useDiscussions(taskId: string, on: CommentPlace["on"]): Discussion[] {
  const { data = [] } = useReply(keys.comments(taskId), commentApi.list, { task: taskId });
  return data.filter(({ place }) => place.on === on);
}

export const isOpen = ({ resolvedBy }: Discussion): boolean => resolvedBy === null;
