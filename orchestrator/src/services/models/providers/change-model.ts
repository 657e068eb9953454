import { formatCount, type ModelChange } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import { UserError } from "../../../base/errors.ts";
import { SCRIPTED_MODEL } from "../scripted/model.ts";
import { modelKey } from "./asking/facts.ts";
import { checkStored, type Reach } from "./connect.ts";
import { keepOverrides, knownModel } from "./known.ts";
import { settleLimits } from "./limits.ts";
import { type ProviderRow, providers } from "./tables.ts";

/** Overrides a model's limits, or makes it the default. No row is the scripted provider. */
export async function changeModel(
  reach: Reach,
  row: ProviderRow | undefined,
  { model, makeDefault, check = true, ...overrides }: ModelChange,
  signal?: AbortSignal,
): Promise<void> {
  if (!row && model !== SCRIPTED_MODEL) {
    throw new UserError("provider_model_refused", `The scripted provider has only the model "${SCRIPTED_MODEL}".`);
  }
  const known = await knownModel(reach.db, row, model);
  const { context } = settleLimits({ ...known, overrides: { ...known.overrides, ...overrides } }).limits;
  if (overrides.output && context && overrides.output >= context) {
    throw new UserError(
      "bad_model_limits",
      `An output of ${formatCount(overrides.output)} tokens leaves no room for a prompt in a window of ${formatCount(context)}. Give a smaller output, or a larger context.`,
    );
  }

  // A mistyped name would take the overrides in silence, so one that is new here is tried first.
  const isNew = Object.keys(known.overrides).length === 0 && !row?.models.map(modelKey).includes(modelKey(model));
  const verdict = row && (makeDefault || isNew) && (await checkStored(reach, row, { named: model, check }, signal));
  await reach.db.transaction(async (tx) => {
    if (verdict && makeDefault) {
      const { checked, warning } = verdict;
      await tx
        .update(providers)
        .set({ defaultModel: model, named: true, checked, warning, models: [...new Set([model, ...row.models])] })
        .where(eq(providers.name, row.name));
    }
    await keepOverrides(tx, known.provider, model, overrides);
  });
}
