import {
  type LimitOverrides,
  type ModelDetails,
  type ModelFormat,
  type ModelLimits,
  SCRIPTED_PROVIDER,
} from "@deskhand/protocol";
import { and, eq, sql } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import type { FoundPrice } from "../usage/found-prices.ts";
import { isHosted, lookUp } from "./asking/catalogue.ts";
import { type Facts, modelKey } from "./asking/facts.ts";
import { kinds } from "./asking/kinds.ts";
import { type Knowledge, settleLimits } from "./limits.ts";
import type { Service } from "./services/service.ts";
import { serviceNamed } from "./services/services.ts";
import { type ProviderRow, providerModels } from "./tables.ts";

export interface ModelChoice {
  provider: string;
  model: string;
  format: ModelFormat;
  scripted: boolean;
  limits: ModelLimits;
  /** The window past which the service drops part of a prompt and says nothing. Null if it would refuse instead. */
  truncatesAt: number | null;
}

export interface KnownModel extends ModelChoice, Knowledge, Pick<ModelDetails, "sources"> {
  service: Service | undefined;
  /** What it costs unless a person says otherwise. */
  price: FoundPrice | null;
}

const rowOf = (provider: string, model: string) =>
  and(eq(providerModels.provider, provider), eq(providerModels.model, modelKey(model)));

/** All that is known of a model without asking anyone. No row is the scripted provider. */
export async function knownModel(db: Db, row: ProviderRow | undefined, model: string): Promise<KnownModel> {
  const provider = row?.name ?? SCRIPTED_PROVIDER;
  const [{ reported = {}, overrides = {} } = {}] = await db.select().from(providerModels).where(rowOf(provider, model));
  const service = serviceNamed(row?.service);
  const catalogue = row && isInCatalogue(row) ? lookUp(row.baseUrl, reported.standsFor ?? model) : {};
  const knowledge = { overrides, reported, catalogue, local: service?.local ?? false };
  const rates = reported.price ?? catalogue.price;
  // A person's larger figure does not resize the service's window.
  const windows = [overrides.context, reported.context].filter((tokens) => typeof tokens === "number");
  return {
    provider,
    model,
    format: row ? kinds[row.kind].format : "openai-chat",
    scripted: !row,
    truncatesAt: service?.truncates && windows.length > 0 ? Math.min(...windows) : null,
    service,
    ...knowledge,
    ...settleLimits(knowledge),
    price: rates ? { ...rates, source: reported.price ? "service" : "catalogue" } : null,
  };
}

function isInCatalogue({ service, kind, baseUrl }: ProviderRow): boolean {
  // A compatible service that has not been asked yet may well be a local one.
  if (service === null) return kind !== "openai-compatible" || isHosted(baseUrl);
  return !serviceNamed(service)?.local;
}

/** Adds to what the service said before: Ollama, for one, names a window only while the model is loaded. */
export async function keepReported(db: Db, provider: string, models: { id: string; facts: Facts }[]): Promise<void> {
  const rows = models
    .filter(({ facts }) => Object.values(facts).some((value) => value !== undefined))
    .map(({ id, facts }) => ({ provider, model: modelKey(id), reported: facts }))
    // Two writers then take the rows in one order.
    .toSorted((a, b) => (a.model < b.model ? -1 : 1));
  if (rows.length === 0) return;
  await db
    .insert(providerModels)
    .values(rows)
    .onConflictDoUpdate({
      target: [providerModels.provider, providerModels.model],
      set: { reported: sql`${providerModels.reported} || excluded.reported` },
    });
}

/** A null takes an override away. */
export async function keepOverrides(db: Db, provider: string, model: string, change: LimitOverrides): Promise<void> {
  const given = sql`${JSON.stringify(change)}::jsonb`;
  await db
    .insert(providerModels)
    .values({ provider, model: modelKey(model), overrides: sql`jsonb_strip_nulls(${given})` })
    .onConflictDoUpdate({
      target: [providerModels.provider, providerModels.model],
      set: { overrides: sql`jsonb_strip_nulls(${providerModels.overrides} || ${given})` },
    });
}
