import { can, taskPath, type WebhookEvent } from "@deskhand/protocol";
import { isNull, lt, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { DAY_MS } from "../../base/durations.ts";
import type { Fact } from "../../base/events/facts.ts";
import { newId } from "../../base/ids.ts";
import type { Roster } from "../../work/people/roster.ts";
import type { Happening } from "../outgoing/happenings.ts";
import { deliveries, type WebhookRow, webhooks } from "./tables.ts";

const KEPT = { delivered: 1000, others: 10_000, days: 30 };

/** Each field is named here, because receivers rely on these and a fact may change. */
const details: { [Type in WebhookEvent]: (fact: Extract<Fact, { type: Type }>) => object } = {
  "task.created": () => ({}),
  "task.stage_changed": ({ from, to }) => ({ from, to }),
  "task.needs_person": ({ need, person }) => ({ need, person }),
  "task.deleted": () => ({}),
  "turn.ended": ({ number, outcome }) => ({ turn: number, outcome }),
  "checks.ended": ({ commit, checks }) => ({ commit, passed: checks.every(({ state }) => state === "passed"), checks }),
  "pull_request.opened": ({ pullRequest }) => ({ pullRequest }),
  "pull_request.ended": ({ pullRequest, merged }) => ({ pullRequest, merged }),
};

export function deliveryOf(webhook: WebhookRow, projectId: string | null, type: string, at: Date, data: object) {
  const body = JSON.stringify({ type, timestamp: at.toISOString(), data });
  return { id: `msg_${newId()}`, webhookId: webhook.id, projectId, type, body, dueAt: new Date() };
}

export async function queueDeliveries(
  tx: Db,
  { roster, url }: { roster: Pick<Roster, "subjectOf">; url: string | undefined },
  happenings: Happening[],
): Promise<void> {
  // Shared, so that none is deleted before its deliveries are in.
  for (const webhook of await tx.select().from(webhooks).where(isNull(webhooks.paused)).for("key share")) {
    const rows = happenings.flatMap(({ fact, at, by, project, task }) => {
      const type = fact.type as WebhookEvent;
      const detail = details[type] as ((fact: Fact) => object) | undefined;
      const isWanted = (webhook.projectId ?? project.id) === project.id && (webhook.events?.includes(type) ?? true);
      if (!detail || !task || !isWanted || at < webhook.createdAt) return [];
      if (!can(roster.subjectOf(webhook.userId), "read", { projectId: project.id })) return [];
      const link = (url ?? webhook.origin) + taskPath(task.id, fact.type === "task.needs_person" ? fact.need : null);
      return deliveryOf(webhook, project.id, type, at, { project, task: { ...task, url: link }, by, ...detail(fact) });
    });
    if (rows.length > 0) await tx.insert(deliveries).values(rows);
  }
}

export async function trimLogs(db: Db, kept = KEPT): Promise<void> {
  await db.delete(deliveries).where(lt(deliveries.createdAt, new Date(Date.now() - kept.days * DAY_MS)));
  await db.execute(sql`delete from ${deliveries} where id in (select id from (
      select id, state, row_number() over (partition by webhook_id, state order by serial desc) place from ${deliveries}
    ) ranked where place > case state when 'delivered' then ${kept.delivered}::int else ${kept.others}::int end)`);
}
