import type { DeliveryState, WebhookEvent } from "@deskhand/protocol";
import { bigserial, index, integer, pgTable, text } from "drizzle-orm/pg-core";
import { createdAt, moment } from "../../base/db/columns.ts";
import { userReference } from "../../work/people/tables.ts";
import { projects } from "../../work/projects/tables.ts";

export const webhooks = pgTable("webhooks", {
  id: text("id").primaryKey(),
  userId: userReference(),
  projectId: text("project_id").references(() => projects.id, { onDelete: "cascade" }),
  url: text("url").notNull(),
  events: text("events").array().$type<WebhookEvent[]>(),
  sealedSecret: text("sealed_secret").notNull(),
  /** Where its person reached the server, for links while `DESKHAND_URL` is not set. */
  origin: text("origin").notNull(),
  paused: text("paused"),
  problem: text("problem"),
  createdAt: createdAt(),
});
export type WebhookRow = typeof webhooks.$inferSelect;

/** Both a webhook's queue and its log. */
export const deliveries = pgTable(
  "webhook_deliveries",
  {
    id: text("id").primaryKey(),
    serial: bigserial("serial", { mode: "number" }).notNull(),
    webhookId: text("webhook_id")
      .notNull()
      .references(() => webhooks.id, { onDelete: "cascade" }),
    /** What its person must be able to see. Null for a test. */
    projectId: text("project_id"),
    type: text("type").notNull(),
    body: text("body").notNull(),
    state: text("state").$type<DeliveryState>().notNull().default("waiting"),
    /** Set while it waits. */
    dueAt: moment("due_at"),
    attempts: integer("attempts").notNull().default(0),
    firstTriedAt: moment("first_tried_at"),
    status: integer("status"),
    problem: text("problem"),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.webhookId, table.serial), index().on(table.webhookId, table.dueAt, table.serial)],
);
export type DeliveryRow = typeof deliveries.$inferSelect;
