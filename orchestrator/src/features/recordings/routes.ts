import { recordingApi } from "@deskhand/protocol";
import { and, eq, gte } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { notFound, UserError } from "../../base/errors.ts";
import { done, type Handler, handle } from "../../base/routes/handler.ts";
import { sendFile } from "../../services/files/download.ts";
import type { Videos } from "../../services/storage/videos.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { turns } from "../../work/turns/tables.ts";
import { createLayouts, filmOf, layOut } from "./film.ts";
import { describeRecording, listSegments, type Period } from "./queries.ts";
import type { Recorders } from "./recorders.ts";
import type { SegmentStore } from "./store.ts";
import { segments } from "./tables.ts";

interface Dependencies {
  db: Db;
  videos: Videos;
  store: SegmentStore;
  recorders: Pick<Recorders, "stateOf" | "restart">;
}

function periodOf(query: { from?: string | undefined; to?: string | undefined }): Period {
  const [from, to] = [query.from, query.to].map((time) => (time === undefined ? undefined : new Date(time)));
  if (from && to && from >= to) throw new UserError("bad_period", "The period is empty. Give a `to` after its `from`.");
  return { from, to };
}

export function recordingRoutes({ db, videos, store, recorders }: Dependencies): Handler[] {
  const layoutOf = createLayouts(db);
  const describe = (taskId: string) => describeRecording(db, taskId, recorders.stateOf(taskId) === "unsupported");

  /** Up to the next turn, since a turn's last moments are recorded after its end. */
  async function periodOfTurn(taskId: string, number: number): Promise<Period> {
    const [turn, next] = await db
      .select({ startedAt: turns.startedAt })
      .from(turns)
      .where(and(eq(turns.taskId, taskId), gte(turns.number, number)))
      .orderBy(turns.number)
      .limit(2);
    if (turn) return { from: turn.startedAt, to: next?.startedAt };
    const message = `The task has no turn ${number}. "deskhand task turns ${taskId}" lists its turns.`;
    throw new UserError("no_turn", message, { status: 404 });
  }

  return [
    handle(recordingApi.show, ({ params }) => describe(params.task)),

    handle(recordingApi.segments, async ({ params, query }) =>
      listSegments(db, (await findTask(db, params.task)).id, periodOf(query), query.limit),
    ),

    handle(recordingApi.segment, async ({ params, ...exchange }) => {
      const startedAt = new Date(/^\d{1,14}$/.test(params.segment) ? Number(params.segment) : 0);
      const [row] = await db
        .select()
        .from(segments)
        .where(and(eq(segments.taskId, params.task), eq(segments.startedAt, startedAt)));
      if (!row) throw notFound("segment", params.segment);
      return sendFile(exchange, filmOf(videos, `${params.segment}.mp4`, layOut([row], {})), false);
    }),

    handle(recordingApi.video, async ({ params, query: { turn, ...times }, ...exchange }) => {
      if (turn && (times.from || times.to)) throw new UserError("bad_period", "Give a turn or a period, not both.");
      const task = await findTask(db, params.task);
      const period = turn ? await periodOfTurn(task.id, turn) : periodOf(times);
      const layout = await layoutOf(task.id, period);
      if (!layout) {
        const { note } = await describe(task.id);
        const message = note ?? `Nothing was recorded ${turn ? `of turn ${turn}` : "in that period"}.`;
        throw new UserError("no_recording", message, { status: 404 });
      }
      const name = `task-${task.number}${turn ? `-turn-${turn}` : ""}.mp4`;
      return sendFile(exchange, filmOf(videos, name, layout), false);
    }),

    handle(recordingApi.remove, async ({ params, actor }) => {
      const { id } = await findTask(db, params.task);
      await store.removeBefore(id, new Date(), "deleted", actor);
      await recorders.restart(id);
      return done();
    }),
  ];
}
