import type { RewindPreview } from "@deskhand/protocol";
import { and, desc, eq, gt, gte, lte } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { integrationCalls } from "../../services/integrations/tables.ts";
import { webHosts } from "../../services/web/network/tables.ts";
import { openEntries, toEntry } from "../../work/threads/entries.ts";
import { entries } from "../../work/threads/tables.ts";
import { type TurnRow, turns } from "../../work/turns/tables.ts";
import { fromSavedName } from "../changes/saved-names.ts";
import type { WayBack } from "./way-back.ts";

const MAX_LISTED = 500;

/** What a person is told before a rewind. */
export async function previewOf(db: Db, taskId: string, way: WayBack): Promise<RewindPreview> {
  const { turn, undone } = way.target;
  const since = turn ? turn.startedAt : undone.createdAt;
  const hosts = await db
    .select({ host: webHosts.host })
    .from(webHosts)
    .where(and(eq(webHosts.taskId, taskId), gte(webHosts.lastAt, since), gt(webHosts.connections, 0)))
    .orderBy(desc(webHosts.lastAt))
    .limit(MAX_LISTED);
  const integrations = await db
    .select({ name: integrationCalls.integration, tool: integrationCalls.tool })
    .from(integrationCalls)
    .where(and(eq(integrationCalls.taskId, taskId), gte(integrationCalls.lastAt, since)))
    .orderBy(desc(integrationCalls.lastAt))
    .limit(MAX_LISTED);
  const later = and(eq(turns.taskId, taskId), gt(turns.number, way.after.turn), eq(turns.abandoned, false));
  return {
    before: turn?.number ?? null,
    turns: await db.$count(turns, later),
    waiting: (await openEntries(db, taskId)).filter(({ detail }) => detail.kind === "message").length,
    stage: way.stage,
    messages: turn ? await messagesOf(db, turn) : [],
    branches: way.branches.map(({ repository, by, kept }) => ({ repository: repository.name, by, kept })),
    omitted: way.omitted.slice(0, MAX_LISTED).map((path) => `~/${fromSavedName(path)}`),
    hosts: hosts.map(({ host }) => host),
    integrations,
  };
}

async function messagesOf(db: Db, { id, afterSeq }: TurnRow): Promise<RewindPreview["messages"]> {
  const opening = and(eq(entries.turnId, id), lte(entries.seq, afterSeq));
  const rows = await db.select().from(entries).where(opening).orderBy(entries.seq);
  return rows.filter(({ detail }) => detail.kind === "message" && detail.author === "person").map(toEntry);
}
