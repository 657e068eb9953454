import {
  type ModelFormat,
  type ModelLimits,
  type NewProvider,
  type Provider,
  SCRIPTED_PROVIDER,
  UNKNOWN_LIMITS,
} from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../db/db.ts";
import { notFound, UserError } from "../errors.ts";
import type { Bus } from "../events/bus.ts";
import { createClient } from "../gateways/egress/client.ts";
import { SCRIPTED_MODEL } from "../scripted/model.ts";
import type { Vault } from "../secrets/vault.ts";
import type { Settings } from "../settings.ts";
import { checkProvider } from "./check.ts";
import { kinds } from "./kinds.ts";
import { type ProviderRow, providers } from "./tables.ts";

export interface ModelChoice {
  provider: string;
  model: string;
  format: ModelFormat;
  scripted: boolean;
  limits: ModelLimits;
  /** The service drops what does not fit its window, and says nothing. */
  truncates: boolean;
}

/** How to call a provider. It holds the key in the clear, so it is for the model gateway alone. */
export interface ProviderAccess {
  baseUrl: string;
  key: string | null;
  headers: Record<string, string>;
}

export interface Providers {
  /** In the order of connection, with the scripted model last. */
  list(): Promise<Provider[]>;
  connect(input: NewProvider): Promise<Provider>;
  remove(name: string): Promise<void>;
  /** A null provider is the first one connected, or else the scripted model. */
  resolve(wanted: { provider: string | null; model: string | null }): Promise<ModelChoice>;
  access(name: string): Promise<ProviderAccess>;
}

interface Dependencies {
  db: Db;
  bus: Bus;
  vault: Vault;
  settings: Pick<Settings, "proxy">;
}

const scripted: Provider = {
  name: SCRIPTED_PROVIDER,
  kind: SCRIPTED_PROVIDER,
  baseUrl: null,
  hasKey: false,
  models: [SCRIPTED_MODEL],
  defaultModel: SCRIPTED_MODEL,
};

export function createProviders({ db, bus, vault, settings }: Dependencies): Providers {
  const send = createClient(settings.proxy);
  const rows = () => db.select().from(providers).orderBy(providers.createdAt, providers.name);
  const changed = () => bus.publish({ type: "changed", topic: "providers", id: null });

  async function find(name: string): Promise<ProviderRow> {
    const [row] = await db.select().from(providers).where(eq(providers.name, name));
    if (row) return row;
    throw new UserError(
      "provider_not_connected",
      `No model provider named ${JSON.stringify(name)} is connected. Connect it in Settings → Models, or choose another in the project's settings.`,
    );
  }

  return {
    list: async () => [...(await rows()).map(present), scripted],

    async connect(input) {
      const name = input.name ?? input.kind;
      const kind = kinds[input.kind];
      const address = input.baseUrl || kind.baseUrl;
      const key = input.key?.replace(/^Bearer\s+/i, "") || null;
      refuseBuiltIn(name);
      if (!address) throw new UserError("bad_provider_address", "Give the address, such as http://localhost:11434.");
      if (!key && !input.baseUrl) throw new UserError("bad_provider_key", "This provider needs a key. Enter one.");
      if (key && !/^[!-~]+$/.test(key)) {
        throw new UserError("bad_provider_key", "The key has a space or an unusual character in it. Copy it again.");
      }
      const checked = await checkProvider(send, { kind, address, key, model: input.defaultModel });
      const fields = { ...checked, kind: input.kind, key: key && vault.seal(key) };
      await db
        .insert(providers)
        .values({ name, ...fields })
        .onConflictDoUpdate({ target: providers.name, set: fields });
      changed();
      return present({ name, ...fields });
    },

    async remove(name) {
      refuseBuiltIn(name);
      const removed = await db.delete(providers).where(eq(providers.name, name)).returning({ name: providers.name });
      if (removed.length === 0) throw notFound("provider", name);
      changed();
    },

    async resolve({ provider, model }) {
      const row =
        provider === null ? (await rows())[0] : provider === SCRIPTED_PROVIDER ? undefined : await find(provider);
      const known = { limits: UNKNOWN_LIMITS, truncates: false };
      if (!row)
        return { ...known, provider: SCRIPTED_PROVIDER, model: SCRIPTED_MODEL, format: "openai-chat", scripted: true };
      return {
        ...known,
        provider: row.name,
        model: model ?? row.defaultModel,
        format: kinds[row.kind].format,
        scripted: false,
      };
    },

    async access(name) {
      const row = await find(name);
      const key = row.key && vault.open(row.key);
      return { baseUrl: row.baseUrl, key, headers: kinds[row.kind].headers(key) };
    },
  };
}

function refuseBuiltIn(name: string): void {
  if (name.toLowerCase() !== SCRIPTED_PROVIDER) return;
  throw new UserError("provider_built_in", "The scripted model is built in, and cannot be replaced or removed.");
}

function present({ name, kind, baseUrl, key, models, defaultModel }: Omit<ProviderRow, "createdAt">): Provider {
  return { name, kind, baseUrl, hasKey: key !== null, models, defaultModel };
}
