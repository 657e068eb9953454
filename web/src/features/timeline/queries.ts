import {
  type Recording,
  recordingApi,
  type Segment,
  type Stretch,
  type Timeline,
  timelineApi,
} from "@deskhand/protocol";
import { keepPreviousData, type UseQueryResult, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, keys, useEvents, useReply } from "../../data/index.ts";
import { reload } from "../../data/keep-current.ts";
import type { Moment } from "./playhead.tsx";

/** Segments and cues are fetched for this much time around a moment, so a long task costs no more than a short one. */
const WINDOW_MS = 5 * 60_000;
const RELOAD_MS = 1000;

const windowOf = (at: number): number => Math.floor(at / WINDOW_MS) * WINDOW_MS;

export function useRecording(taskId: string): Recording | undefined {
  return useReply(keys.recording(taskId), recordingApi.show, { task: taskId }).data;
}

const useBar = (task: string) => useReply([...keys.timeline(task), "bar"], timelineApi.show, { task });

/** The bar's stretches and marks. While it is shown, it and the cues follow the task, at most once a second. */
export function useTimeline(taskId: string): UseQueryResult<Timeline> {
  const events = useEvents();
  const queries = useQueryClient();
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const unsubscribe = events.subscribe((event) => {
      const concerns =
        (event.type === "entry" && event.taskId === taskId) ||
        (event.type === "task" && event.task.id === taskId) ||
        (event.type === "changed" && event.id === taskId);
      if (!concerns) return;
      timer ??= setTimeout(() => {
        timer = undefined;
        void reload(queries, keys.timeline(taskId));
      }, RELOAD_MS);
    });
    return () => {
      unsubscribe();
      clearTimeout(timer);
      void queries.invalidateQueries({ queryKey: keys.timeline(taskId), refetchType: "none" });
    };
  }, [events, queries, taskId]);
  return useBar(taskId);
}

export const useStretches = (taskId: string): Stretch[] => useBar(taskId).data?.stretches ?? [];

/** The segments of a moment's window, with the one before them and some that follow. */
export function segmentsNear(task: string, at: number) {
  const edge = new Date(windowOf(at)).toISOString();
  return {
    queryKey: [...keys.recording(task), "segments", edge],
    async queryFn(): Promise<Segment[]> {
      const lists = await Promise.all([
        api.call(recordingApi.segments, { task, query: { to: edge, limit: 1 } }),
        api.call(recordingApi.segments, { task, query: { from: edge } }),
      ]);
      return [...new Map(lists.flatMap(({ segments }) => segments).map((one) => [one.id, one])).values()];
    },
  };
}

/** The entry of the thread that a moment belongs to, and the agent's latest action by then. */
export function useCue(task: string, moment: Moment | null): { seq: number | null; action: string | null } {
  const from = windowOf(moment?.at ?? 0);
  const { data } = useQuery({
    queryKey: [...keys.timeline(task), "cues", from],
    queryFn: async () => ({
      from,
      cues: await api.call(timelineApi.cues, { task, query: { from, to: from + WINDOW_MS } }),
    }),
    enabled: moment !== null,
    placeholderData: keepPreviousData,
  });
  if (!moment || !data) return { seq: moment?.seq ?? null, action: null };
  // While another window loads, the near edge of the last one stands in for it.
  const now = Math.max(moment.at, data.from);
  // Entries can share a millisecond.
  const past = data.cues.filter(({ at, seq }) => at < now || (at === now && seq <= (moment.seq ?? seq)));
  return {
    seq: moment.seq ?? (past.at(-1) ?? data.cues[0])?.seq ?? null,
    action: past.findLast(({ action }) => action)?.action ?? null,
  };
}
