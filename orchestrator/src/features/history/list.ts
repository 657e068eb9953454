import type { Turn } from "@deskhand/protocol";
import { and, eq, isNotNull, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import type { Checkpoints } from "../../services/checkpoints/checkpoints.ts";
import { startIn } from "../../services/checkpoints/moments.ts";
import { titleOf } from "../../work/tasks/naming.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { entries } from "../../work/threads/tables.ts";
import { turnsOf } from "../../work/turns/queries.ts";

interface Needs {
  db: Db;
  checkpoints: Pick<Checkpoints, "kept">;
}

export async function listTurns({ db, checkpoints }: Needs, taskId: string): Promise<Turn[]> {
  const { id } = await findTask(db, taskId);
  const asked = db
    .select({
      turnId: entries.turnId,
      messages: sql<number[]>`array_agg(${entries.seq} order by ${entries.seq})`,
      text: sql<string>`(array_agg(left(${entries.text}, 1000) order by ${entries.seq}))[1]`,
    })
    .from(entries)
    .where(and(eq(entries.taskId, id), isNotNull(entries.turnId), sql`${entries.detail}->>'kind' = 'message'`))
    .groupBy(entries.turnId);
  const [turns, kept, rows] = await Promise.all([turnsOf(db, id), checkpoints.kept(id), asked]);
  const prompts = new Map(rows.map((row) => [row.turnId, row]));
  return turns.map((turn, index) => {
    const prompt = prompts.get(turn.id);
    return {
      turn: turn.number,
      outcome: turn.outcome,
      startedAt: turn.startedAt.toISOString(),
      endedAt: turn.endedAt?.toISOString() ?? null,
      afterSeq: turn.afterSeq,
      messages: prompt?.messages ?? [],
      prompt: prompt ? titleOf(prompt.text) : "",
      abandoned: turn.abandoned,
      checkpoint: startIn(turns, index, kept) !== undefined,
    };
  });
}
