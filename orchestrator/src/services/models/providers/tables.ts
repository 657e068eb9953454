import type { LimitOverrides, ProviderKind } from "@deskhand/protocol";
import { boolean, jsonb, pgTable, primaryKey, text, timestamp } from "drizzle-orm/pg-core";
import { createdAt } from "../../../base/db/columns.ts";
import type { Facts } from "./asking/facts.ts";
import type { ServiceName } from "./services/services.ts";

export const providers = pgTable("providers", {
  name: text("name").primaryKey(),
  kind: text("kind").$type<ProviderKind>().notNull(),
  /** The address that answered, to which `/models` or `/chat/completions` is added. */
  baseUrl: text("base_url").notNull(),
  /** Sealed by the vault. */
  key: text("key"),
  /** By name, with each value sealed by the vault. */
  headers: jsonb("headers").$type<Record<string, string>>().notNull().default({}),
  /** The program behind the address. Null until it has been asked. */
  service: text("service").$type<ServiceName>(),
  askedAt: timestamp("asked_at", { withTimezone: true }),
  models: jsonb("models").$type<string[]>().notNull(),
  defaultModel: text("default_model").notNull(),
  /** A person chose the default model, so it is never swapped for another. */
  named: boolean("named").notNull().default(false),
  /** The default model has answered a real request. */
  checked: boolean("checked").notNull().default(false),
  /** What was amiss when the default model was chosen. */
  warning: text("warning"),
  createdAt: createdAt(),
});
export type ProviderRow = typeof providers.$inferSelect;

/** What is known of one model. It refers to no row above, because the scripted provider has none. */
export const providerModels = pgTable(
  "provider_models",
  {
    provider: text("provider").notNull(),
    /** As `modelKey` spells it. */
    model: text("model").notNull(),
    reported: jsonb("reported").$type<Facts>().notNull().default({}),
    overrides: jsonb("overrides").$type<LimitOverrides>().notNull().default({}),
  },
  (table) => [primaryKey({ columns: [table.provider, table.model] })],
);
