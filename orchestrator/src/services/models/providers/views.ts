import { agents, CUSTOM_AGENT, type ModelDetails, type Provider, SCRIPTED_PROVIDER } from "@deskhand/protocol";
import type { Db } from "../../../base/db/db.ts";
import { SCRIPTED_MODEL } from "../scripted/model.ts";
import { findPrice } from "../usage/found-prices.ts";
import { modelKey } from "./asking/facts.ts";
import { type KnownModel, knownModel } from "./known.ts";
import { settleLimits } from "./limits.ts";
import type { ProviderRow } from "./tables.ts";
import { windowWarnings } from "./window.ts";

// In both, no row is the scripted provider.

export async function providerView(db: Db, row: ProviderRow | undefined): Promise<Provider> {
  const known = await knownModel(db, row, row?.defaultModel ?? SCRIPTED_MODEL);
  return {
    name: known.provider,
    kind: row?.kind ?? SCRIPTED_PROVIDER,
    baseUrl: row?.baseUrl ?? null,
    hasKey: Boolean(row?.key),
    headers: Object.keys(row?.headers ?? {}).toSorted(),
    models: row?.models ?? [SCRIPTED_MODEL],
    defaultModel: known.model,
    limits: known.limits,
    checked: row?.checked ?? true,
    warnings: warningsOf(known, row?.warning),
  };
}

export async function modelView(db: Db, row: ProviderRow | undefined, name: string): Promise<ModelDetails> {
  const known = await knownModel(db, row, name);
  const { provider, model, limits, sources, overrides } = known;
  const isDefault = !row || modelKey(row.defaultModel) === modelKey(model);
  const kept = await findPrice(db, known);
  return {
    ...{ provider, model, isDefault, limits, sources, overrides },
    automatic: settleLimits({ ...known, overrides: {} }).limits,
    price: kept?.source === "person" ? kept : known.price && { provider, model, ...known.price },
    warnings: warningsOf(known, isDefault ? row?.warning : null),
  };
}

function warningsOf(known: KnownModel, fromTheCheck: string | null | undefined): string[] {
  const able = agents.filter(
    ({ name, formats }) => name !== CUSTOM_AGENT && (known.scripted || formats.includes(known.format)),
  );
  return [...(fromTheCheck ? [fromTheCheck] : []), ...windowWarnings(known, able).map(({ text }) => text)];
}
