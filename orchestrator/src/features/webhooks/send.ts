import { can } from "@deskhand/protocol";
import { and, eq, isNotNull, isNull, lte, or, sql } from "drizzle-orm";
import { Webhook as Signer } from "standardwebhooks";
import type { Db } from "../../base/db/db.ts";
import { DAY_MS } from "../../base/durations.ts";
import { messageOf } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Vault } from "../../base/vault.ts";
import type { Roster } from "../../work/people/roster.ts";
import { retryAfter } from "../outgoing/lanes.ts";
import type { Attempt, Poster } from "../outgoing/post.ts";
import { type DeliveryRow, deliveries, type WebhookRow, webhooks } from "./tables.ts";

export interface SendNeeds {
  db: Db;
  bus: Bus;
  vault: Vault;
  roster: Pick<Roster, "subjectOf">;
  poster: Poster;
}

const GONE = 410;
/** No answer at all, or a proxy's word that nothing is behind it. */
const outage = or(isNull(deliveries.status), sql`${deliveries.status} in (502, 503, 504)`);

export const maySee = ({ roster }: Pick<SendNeeds, "roster">, userId: string, projectId: string | null): boolean =>
  can(roster.subjectOf(userId), "read", projectId === null ? "self" : { projectId });

export async function changeWebhook(
  { db, bus }: Pick<SendNeeds, "db" | "bus">,
  { id, userId }: WebhookRow,
  change: Partial<Pick<WebhookRow, "paused" | "problem">>,
): Promise<void> {
  await db.update(webhooks).set(change).where(eq(webhooks.id, id));
  bus.publish({ type: "changed", topic: "webhooks", id: userId });
}

export async function pauseIfBarred(needs: SendNeeds, webhook: WebhookRow): Promise<boolean> {
  if (maySee(needs, webhook.userId, webhook.projectId)) return false;
  await changeWebhook(needs, webhook, { paused: "You lost your role in its project." });
  return true;
}

export const waitingWebhooks = (db: Db) =>
  db
    .select({
      id: webhooks.id,
      dueAt: sql`(select min(d.due_at) from ${deliveries} d where d.webhook_id = webhooks.id)`.mapWith(
        deliveries.dueAt,
      ),
    })
    .from(webhooks)
    .where(isNull(webhooks.paused));

async function attempt({ vault, poster }: SendNeeds, webhook: WebhookRow, { id, body }: DeliveryRow): Promise<Attempt> {
  try {
    const now = new Date();
    const headers = {
      "content-type": "application/json",
      "webhook-id": id,
      "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
      "webhook-signature": new Signer(vault.open(webhook.sealedSecret)).sign(id, now, body),
    };
    return await poster.post(webhook.url, headers, body);
  } catch (error) {
    return { status: null, problem: messageOf(error) };
  }
}

/** Makes one attempt, and records it afterwards, so that a kill repeats it. False if nothing was due. */
export async function sendNext(needs: SendNeeds, webhookId: string): Promise<boolean> {
  const { db } = needs;
  const its = eq(deliveries.webhookId, webhookId);
  const [next] = await db
    .select({ webhook: webhooks, delivery: deliveries })
    .from(deliveries)
    .innerJoin(webhooks, eq(webhooks.id, deliveries.webhookId))
    .where(and(its, lte(deliveries.dueAt, new Date()), isNull(webhooks.paused)))
    .orderBy(deliveries.dueAt, deliveries.serial)
    .limit(1);
  if (!next || (await pauseIfBarred(needs, next.webhook))) return false;
  const { webhook, delivery } = next;
  const it = eq(deliveries.id, delivery.id);
  if (!maySee(needs, webhook.userId, delivery.projectId)) {
    await db.delete(deliveries).where(it);
    return true;
  }

  const { status, problem } = await attempt(needs, webhook, delivery);
  const attempts = delivery.attempts + 1;
  const firstTriedAt = delivery.firstTriedAt ?? new Date();
  const dueAt = problem && Date.now() - firstTriedAt.getTime() < DAY_MS ? retryAfter(attempts) : null;
  const state = dueAt ? "waiting" : problem ? "failed" : "delivered";
  await db.update(deliveries).set({ state, dueAt, attempts, firstTriedAt, status, problem }).where(it);
  if (webhook.problem && !problem) {
    // The receiver is back, so what it missed need not wait out its delay.
    await db
      .update(deliveries)
      .set({ dueAt: new Date() })
      .where(and(its, isNotNull(deliveries.dueAt), outage));
  }
  await changeWebhook(needs, webhook, {
    problem,
    ...(status === GONE && { paused: "The receiver answered 410 Gone." }),
  });
  return true;
}
