import { randomBytes } from "node:crypto";
import { type Subject, type Webhook, type WebhookDelivery, webhookApi } from "@deskhand/protocol";
import { and, desc, eq, isNull, lt, or, sql } from "drizzle-orm";
import { conflict, notFound } from "../../base/errors.ts";
import type { Transact } from "../../base/events/transact.ts";
import { newId } from "../../base/ids.ts";
import { done, type Handler, handle } from "../../base/routes/handler.ts";
import { record } from "../../work/audit/record.ts";
import { forbidden, inProjects, personOf } from "../../work/people/allowed.ts";
import { askedProject } from "../../work/people/visible.ts";
import type { Relay } from "../outgoing/feature.ts";
import { deliveryOf } from "./queue.ts";
import { changeWebhook, maySee, type SendNeeds } from "./send.ts";
import { type DeliveryRow, deliveries, type WebhookRow, webhooks } from "./tables.ts";

export interface RoutesNeeds extends SendNeeds {
  transact: Transact;
  relay: Relay;
}

const MOST_EACH = 20;

function present({ id, url, projectId, events, paused, problem, createdAt }: WebhookRow): Webhook {
  return { id, url, projectId, events, paused, problem, createdAt: createdAt.toISOString() };
}

function presentDelivery({
  id,
  type,
  state,
  attempts,
  status,
  problem,
  body,
  createdAt,
  dueAt,
}: DeliveryRow): WebhookDelivery {
  const times = { createdAt: createdAt.toISOString(), dueAt: dueAt?.toISOString() ?? null };
  return { id, type, state, attempts, status, problem, body, ...times };
}

/** A token for one project reaches only that project's. */
function ownedBy(subject: Subject) {
  const only = subject.only?.projectId;
  return and(eq(webhooks.userId, personOf(subject).id), only === undefined ? undefined : eq(webhooks.projectId, only));
}

const logOf = (subject: Subject, { id }: WebhookRow) =>
  and(eq(deliveries.webhookId, id), or(inProjects(subject, deliveries.projectId), isNull(deliveries.projectId)));

export function webhookRoutes(needs: RoutesNeeds, sendSoon: () => void): Handler[] {
  const { db, bus, transact, vault, poster, relay } = needs;

  async function find(subject: Subject, id: string): Promise<WebhookRow> {
    const [webhook] = await db
      .select()
      .from(webhooks)
      .where(and(eq(webhooks.id, id), ownedBy(subject)));
    if (!webhook) throw notFound("webhook", id);
    return webhook;
  }

  async function findActive(subject: Subject, id: string): Promise<WebhookRow> {
    const webhook = await find(subject, id);
    if (webhook.paused) throw conflict("webhook_paused", `The webhook is paused. ${webhook.paused} Resume it first.`);
    return webhook;
  }

  function changed({ userId }: WebhookRow): { ok: true } {
    bus.publish({ type: "changed", topic: "webhooks", id: userId });
    sendSoon();
    return done();
  }

  return [
    handle(webhookApi.list, async ({ subject }) =>
      (await db.select().from(webhooks).where(ownedBy(subject)).orderBy(webhooks.createdAt)).map(present),
    ),

    handle(webhookApi.add, async ({ subject, actor, body, request }) => {
      const userId = personOf(subject).id;
      const projectId = await askedProject(db, subject, body.project ?? subject.only?.projectId);
      const { href: url, host } = await poster.check(body.url);
      const secret = `whsec_${randomBytes(32).toString("base64")}`;
      const values = {
        ...{ id: newId(), userId, projectId, url, events: body.events && [...new Set(body.events)] },
        ...{ sealedSecret: vault.seal(secret), origin: `http://${request.host}` },
      };
      const webhook = await relay.subscribe(() =>
        transact(async (unit) => {
          if ((await unit.tx.$count(webhooks, eq(webhooks.userId, userId))) >= MOST_EACH) {
            throw conflict("too_many_webhooks", `A person has at most ${MOST_EACH} webhooks. Remove one first.`);
          }
          await record(unit, "webhook.add", `Added a webhook to ${host}.`, { project: projectId });
          return (await unit.tx.insert(webhooks).values(values).returning())[0] as WebhookRow;
        }, actor),
      );
      changed(webhook);
      return { ...present(webhook), secret };
    }),

    handle(webhookApi.remove, async ({ subject, actor, params }) => {
      const webhook = await find(subject, params.webhook);
      const text = `Removed a webhook to ${new URL(webhook.url).host}.`;
      await transact(async (unit) => {
        await record(unit, "webhook.remove", text, { project: webhook.projectId ?? undefined });
        await unit.tx.delete(webhooks).where(eq(webhooks.id, webhook.id));
      }, actor);
      return changed(webhook);
    }),

    handle(webhookApi.resume, async ({ subject, params }) => {
      const webhook = await find(subject, params.webhook);
      if (!maySee(needs, webhook.userId, webhook.projectId)) {
        throw forbidden("You have no role in this webhook's project. Ask one of its maintainers, or remove it.");
      }
      await relay.subscribe(() => changeWebhook(needs, webhook, { paused: null }));
      return changed(webhook);
    }),

    handle(webhookApi.test, async ({ subject, params }) => {
      const webhook = await findActive(subject, params.webhook);
      const data = { by: personOf(subject) };
      await db.insert(deliveries).values(deliveryOf(webhook, null, "webhook.test", new Date(), data));
      return changed(webhook);
    }),

    handle(webhookApi.log, async ({ subject, params, query: { state, before, limit } }) => {
      const log = logOf(subject, await find(subject, params.webhook));
      const end = sql`(select d.serial from ${deliveries} d where d.id = ${before})`;
      const where = and(log, state && eq(deliveries.state, state), before ? lt(deliveries.serial, end) : undefined);
      const rows = await db.select().from(deliveries).where(where).orderBy(desc(deliveries.serial)).limit(limit);
      return rows.map(presentDelivery);
    }),

    handle(webhookApi.sendAgain, async ({ subject, params }) => {
      const webhook = await findActive(subject, params.webhook);
      const found = await db
        .update(deliveries)
        .set({ state: "waiting", dueAt: new Date(), firstTriedAt: null })
        .where(and(logOf(subject, webhook), eq(deliveries.id, params.delivery)))
        .returning({ id: deliveries.id });
      if (found.length === 0) throw notFound("delivery", params.delivery);
      return changed(webhook);
    }),
  ];
}
