import { type Opinion, type OpinionComment, opinionApi } from "@deskhand/protocol";
import type { UseQueryResult } from "@tanstack/react-query";
import { keys } from "../../data/index.ts";
import { useReply } from "../../data/use-call.ts";
import type { Drafts } from "../comments/use-drafts.ts";
import type { LineDraft } from "../diff/rows.ts";

export function useOpinions(taskId: string): UseQueryResult<Opinion[]> {
  return useReply(keys.opinions(taskId), opinionApi.list, { task: taskId });
}

export const draftsOf = ({ comments }: Opinion): OpinionComment[] => comments.filter(({ state }) => state === "draft");

export const allDrafts = (all: Opinion[] = []): OpinionComment[] => all.flatMap(draftsOf);

/** Shows reviewers' drafts in the diff among a person's own. They are never `ready`, so no batch takes one along. */
export function useWithOpinions(taskId: string, drafts: Drafts<LineDraft>): Drafts<LineDraft> {
  const theirs = allDrafts(useOpinions(taskId).data).map(({ number, ...comment }) => ({
    ...comment,
    id: `opinion-${number}`,
    ofOpinion: { taskId, number },
  }));
  return { ...drafts, shown: [...theirs, ...drafts.shown] };
}
