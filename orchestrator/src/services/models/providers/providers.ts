import {
  type Actor,
  type ConnectedProvider,
  type ModelChange,
  type ModelDetails,
  type NewProvider,
  type Provider,
  SCRIPTED_PROVIDER,
} from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import { createClient } from "../../../base/egress/client.ts";
import { notFound, UserError } from "../../../base/errors.ts";
import type { Bus } from "../../../base/events/bus.ts";
import type { Transact } from "../../../base/events/transact.ts";
import type { Log } from "../../../base/log.ts";
import type { Settings } from "../../../base/settings/settings.ts";
import type { Vault } from "../../../base/vault.ts";
import { record } from "../../../work/audit/record.ts";
import { SCRIPTED_MODEL } from "../scripted/model.ts";
import { dropUnusedPrices, keepFoundPrice, type Priced } from "../usage/found-prices.ts";
import { openCredentials, secretsOf } from "./asking/credentials.ts";
import { kinds } from "./asking/kinds.ts";
import { changeModel } from "./change-model.ts";
import { connectProvider } from "./connect.ts";
import { type KnownModel, knownModel, type ModelChoice } from "./known.ts";
import { createRefresher } from "./refresh.ts";
import { type ProviderRow, providerModels, providers } from "./tables.ts";
import { modelView, providerView } from "./views.ts";

/** How to call a provider. It holds secrets in the clear, so it is for the model gateway alone. */
export interface ProviderAccess {
  baseUrl: string;
  key: string | null;
  /** Those of its kind, the key among them. The names of all headers are in lower case. */
  headers: Record<string, string>;
  /** Those that the person gave. */
  extraHeaders: Record<string, string>;
  /** The key and the values of the extra headers, to be masked in what comes back. */
  secrets: string[];
}

/** A null provider is the first one connected, or else the scripted model. A null model is its default. */
interface Wanted {
  provider: string | null;
  model: string | null;
}

export interface Providers {
  /** In the order of connection, with the scripted model last. */
  list(): Promise<Provider[]>;
  connect(input: NewProvider, signal?: AbortSignal, by?: Actor): Promise<ConnectedProvider>;
  remove(name: string, by: Actor): Promise<void>;
  /** From what is stored, with no call to the provider. */
  resolve(wanted: Wanted): Promise<ModelChoice>;
  /** For a model that is about to be used: asks the provider again where that is worthwhile, and records the price. */
  refresh(wanted: Wanted): Promise<KnownModel>;
  access(name: string): Promise<ProviderAccess>;
  showModel(provider: string, model?: string): Promise<ModelDetails>;
  setModel(provider: string, change: ModelChange, signal?: AbortSignal): Promise<ModelDetails>;
  /** Records the service's or the catalogue's price for these models, and for each provider's default. */
  reprice(models: Priced[]): Promise<void>;
  close(): Promise<void>;
}

interface Dependencies {
  db: Db;
  bus: Bus;
  transact: Transact;
  vault: Vault;
  log: Log;
  settings: Pick<Settings, "proxy">;
}

export function createProviders({ db, bus, transact, vault, log, settings }: Dependencies): Providers {
  const reach = { db, vault, send: createClient(settings.proxy) };
  const rows = () => db.select().from(providers).orderBy(providers.createdAt, providers.name);
  const changed = (topic: "providers" | "prices" | "usage" = "providers") =>
    bus.publish({ type: "changed", topic, id: null });
  const refresher = createRefresher({ ...reach, log, changed });

  async function stored(name: string): Promise<ProviderRow | undefined> {
    const [row] = await db.select().from(providers).where(eq(providers.name, name));
    return row;
  }

  async function find(name: string): Promise<ProviderRow> {
    const row = await stored(name);
    if (row) return row;
    throw new UserError(
      "provider_not_connected",
      `No model provider named ${JSON.stringify(name)} is connected. Connect it in Settings → Models, or choose another in the project's settings.`,
    );
  }

  /** No row is the scripted provider. */
  async function choose({ provider, model }: Wanted): Promise<[ProviderRow | undefined, string]> {
    const row =
      provider === null ? (await rows())[0] : provider === SCRIPTED_PROVIDER ? undefined : await find(provider);
    return [row, row ? (model ?? row.defaultModel) : SCRIPTED_MODEL];
  }

  /** Looking through a provider's other models does not load them, which could push out one that is at work. */
  async function chooseAfresh(wanted: Wanted, load: "always" | "the default" | "never"): ReturnType<typeof choose> {
    const [row, model] = await choose(wanted);
    const loads = load === "always" || (load === "the default" && model === row?.defaultModel);
    if (row) await refresher.refresh(row, model, loads);
    // An agent keeps for its whole turn the window that it is told now, and could get no answer any sooner.
    if (row && load === "always") await refresher.loaded(row, model);
    return choose(wanted);
  }

  async function keepPrice(known: KnownModel): Promise<void> {
    if (!(await keepFoundPrice(db, known, known.price))) return;
    changed("prices");
    changed("usage");
  }

  async function reprice(models: Priced[]): Promise<void> {
    for (const row of await rows()) {
      await keepPrice(await knownModel(db, row, row.defaultModel));
      for (const { model } of models.filter(({ provider }) => provider === row.name)) {
        const known = await knownModel(db, row, model);
        // What was spent keeps its price when the provider no longer knows the model.
        if (known.price) await keepPrice(known);
      }
    }
  }

  return {
    list: async () => Promise.all([...(await rows()), undefined].map((row) => providerView(db, row))),

    async connect(input, signal, by) {
      const name = input.name ?? input.kind;
      refuseBuiltIn(name);
      const { passedOver } = await connectProvider(
        { ...reach, transact: (work) => transact(work, by) },
        { ...input, name },
        await stored(name),
        signal,
      );
      await reprice([]);
      changed();
      return { ...(await providerView(db, await find(name))), passedOver };
    },

    async remove(name, by) {
      refuseBuiltIn(name);
      await transact(async (unit) => {
        const { tx } = unit;
        const removed = await tx.delete(providers).where(eq(providers.name, name)).returning({ name: providers.name });
        if (removed.length === 0) throw notFound("provider", name);
        await tx.delete(providerModels).where(eq(providerModels.provider, name));
        await dropUnusedPrices(tx, name);
        await record(unit, "provider.remove", `Removed the provider "${name}" and its key.`);
      }, by);
      changed();
      changed("prices");
    },

    async resolve(wanted) {
      const { provider, model, format, scripted, limits, truncatesAt } = await knownModel(
        db,
        ...(await choose(wanted)),
      );
      return { provider, model, format, scripted, limits, truncatesAt };
    },

    async refresh(wanted) {
      const known = await knownModel(db, ...(await chooseAfresh(wanted, "always")));
      await keepPrice(known);
      return known;
    },

    async access(name) {
      const row = await find(name);
      const credentials = openCredentials(vault, row);
      const { key, headers: extraHeaders } = credentials;
      const headers = kinds[row.kind].headers(key);
      return { baseUrl: row.baseUrl, key, headers, extraHeaders, secrets: secretsOf(credentials) };
    },

    showModel: async (provider, model) =>
      modelView(db, ...(await chooseAfresh({ provider, model: model ?? null }, "the default"))),

    async setModel(provider, change, signal) {
      const wanted = { provider, model: change.model };
      const [row] = await chooseAfresh(wanted, "never");
      await changeModel(reach, row, change, signal);
      await reprice([]);
      changed();
      return modelView(db, ...(await chooseAfresh(wanted, "never")));
    },

    reprice,
    close: refresher.close,
  };
}

function refuseBuiltIn(name: string): void {
  if (name.toLowerCase() !== SCRIPTED_PROVIDER) return;
  throw new UserError("provider_built_in", "The scripted model is built in, and cannot be replaced or removed.");
}
