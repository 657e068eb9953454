import { isDeepStrictEqual } from "node:util";
import { and, eq } from "drizzle-orm";
import { DAY_MS } from "../../../base/durations.ts";
import { UserError } from "../../../base/errors.ts";
import type { Log } from "../../../base/log.ts";
import { atMost } from "../../../base/patience.ts";
import { lacks } from "./asking/listing.ts";
import { addressOf, callerFor, type Reach } from "./connect.ts";
import { keepReported, knownModel } from "./known.ts";
import { describeModel, recogniseService, serviceNamed } from "./services/services.ts";
import { surveyAddress } from "./survey.ts";
import { type ProviderRow, providers } from "./tables.ts";

export interface Refresher {
  /** Returns once the provider has been asked again, or after a short wait. A provider that is down changes nothing. */
  refresh(row: ProviderRow, model: string, load: boolean): Promise<void>;
  /** Returns once a refresh that loads this model has ended, however long the model takes. */
  loaded(row: ProviderRow, model: string): Promise<void>;
  close(): Promise<void>;
}

const TIMEOUT_MS = 3000;
/** A model that takes longer to load goes on loading, and its window is stored then. */
const WAIT_MS = 10_000;
const HOSTED_FRESH_MS = DAY_MS;

export function createRefresher({ log, changed, ...reach }: Reach & { log: Log; changed(): void }): Refresher {
  const closing = new AbortController();
  const underWay = new Map<string, Promise<void>>();
  const keyOf = (row: ProviderRow, model: string, load: boolean) =>
    JSON.stringify([row.name, row.baseUrl, model, load]);
  return {
    loaded: async (row, model) => underWay.get(keyOf(row, model, true)),
    async refresh(row, model, load) {
      if (!isWorthAsking(row)) return;
      const key = keyOf(row, model, load);
      const asking =
        underWay.get(key) ??
        askAgain(reach, row, { model, load, signal: closing.signal })
          .then((isNews) => void (isNews && changed()))
          .catch((err: unknown) => {
            // The task's own request will meet the same fault, and explain it.
            if (!(err instanceof UserError)) log.warn({ provider: row.name, err }, "A model's limits were not stored");
          })
          .finally(() => underWay.delete(key));
      underWay.set(key, asking);
      await atMost(WAIT_MS, asking);
    },
    async close() {
      closing.abort();
      await Promise.all(underWay.values());
    },
  };
}

/** A program that a person runs may have been restarted at any time. A hosted service changes slowly. */
function isWorthAsking({ service, askedAt }: ProviderRow): boolean {
  return serviceNamed(service) !== undefined || askedAt === null || Date.now() - askedAt.getTime() > HOSTED_FRESH_MS;
}

/** Asks a stored provider again what it has, and what it says of one model. True if that differs from before. */
async function askAgain(
  reach: Reach,
  row: ProviderRow,
  { model, load, signal }: { model: string; load: boolean; signal: AbortSignal },
): Promise<boolean> {
  const { name, baseUrl } = row;
  const caller = callerFor(reach, row, TIMEOUT_MS, signal);
  const { listing, models, failures } = await surveyAddress(caller, addressOf(row));
  // A server that is still starting, or a proxy before one that is down, has told nothing.
  if (failures.some(({ status }) => status >= 500)) return false;
  const service = serviceNamed(row.service) ? row.service : await recogniseService(caller, baseUrl, listing ?? []);
  const facts = await describeModel(caller, { service, baseUrl }, model, load);
  if (signal.aborted) return false;

  return reach.db.transaction(async (tx) => {
    // The provider may have been removed or replaced meanwhile.
    const unchanged = and(eq(providers.name, name), eq(providers.baseUrl, baseUrl));
    const [before] = await tx.select().from(providers).where(unchanged).for("update");
    if (!before) return false;
    const { reported } = await knownModel(tx, before, model);
    // One that was stored with no check may have been down then, or without its model.
    const isMended = !before.checked && !lacks(listing, before.defaultModel);
    const now = {
      ...before,
      service,
      models: models.length > 0 ? [...new Set([before.defaultModel, ...models])] : before.models,
      warning: isMended ? null : before.warning,
    };
    await tx
      .update(providers)
      .set({ service, models: now.models, warning: now.warning, askedAt: new Date() })
      .where(unchanged);
    await keepReported(tx, name, listing ?? []);
    await keepReported(tx, name, [{ id: model, facts }]);
    return !isDeepStrictEqual([before, reported], [now, (await knownModel(tx, now, model)).reported]);
  });
}
