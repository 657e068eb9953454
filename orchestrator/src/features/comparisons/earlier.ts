import { eq, inArray } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { conflict } from "../../base/errors.ts";
import type { Checkpoints } from "../../services/checkpoints/checkpoints.ts";
import { noSuchTurn, startOf } from "../../services/checkpoints/moments.ts";
import { files } from "../../services/files/tables.ts";
import type { ThreadCut } from "../../work/threads/entries.ts";
import { entries } from "../../work/threads/tables.ts";
import { turnsOf } from "../../work/turns/queries.ts";
import type { TurnRow } from "../../work/turns/tables.ts";
import { rewinds } from "../rewind/tables.ts";

/** A task as it was when one of its turns began. */
export interface Earlier {
  stage: TurnRow["stage"];
  /** The name of the kept checkpoint. */
  checkpoint: string;
  cut: ThreadCut;
  /** What the turn was asked, with those of its attachments that are still stored. */
  asked: { prompt: string; attachments: string[] };
}

interface Needs {
  db: Db;
  checkpoints: Pick<Checkpoints, "kept" | "keep">;
}

export async function findEarlier(needs: Needs, taskId: string, number: number): Promise<Earlier> {
  const { db } = needs;
  const turns = await turnsOf(db, taskId);
  const turn = turns.find((one) => one.number === number);
  if (!turn) throw noSuchTurn(number, turns);
  if (turn.state === "open" && !turn.started && !turn.answered) {
    throw conflict("no_checkpoint", `Turn ${number} has not reached the agent yet. Try again in a moment.`);
  }
  const checkpoint = await startOf(needs, taskId, number);
  const cut = { afterSeq: turn.afterSeq, turn: number, abandoned: await abandonedBefore(db, turn) };
  return { stage: turn.stage, checkpoint, cut, asked: await askedIn(db, turn) };
}

/** The entries that stood abandoned when the turn began. A later rewind may have changed that. */
async function abandonedBefore(db: Db, { taskId, number }: TurnRow): Promise<number[]> {
  const abandoned = new Set<number>();
  for (const { departure } of await db
    .select()
    .from(rewinds)
    .where(eq(rewinds.taskId, taskId))
    .orderBy(rewinds.serial)) {
    if (!departure || departure.lastTurn >= number) continue;
    for (const seq of departure.abandoned.entries) abandoned.add(seq);
    for (const seq of departure.revived.entries) abandoned.delete(seq);
  }
  return [...abandoned];
}

async function askedIn(db: Db, turn: TurnRow): Promise<Earlier["asked"]> {
  const rows = await db.select().from(entries).where(eq(entries.turnId, turn.id)).orderBy(entries.seq);
  // A later one answered a question of the agent's.
  const messages = rows.flatMap(({ seq, text, detail }) =>
    detail.kind === "message" && seq <= turn.afterSeq ? [{ text, ...detail }] : [],
  );
  const ids = messages.flatMap(({ attachments = [] }) => attachments.map(({ id }) => id));
  const stored = await db.select({ id: files.id }).from(files).where(inArray(files.id, ids));
  return { prompt: messages.map(({ text }) => text).join("\n\n"), attachments: stored.map(({ id }) => id) };
}
