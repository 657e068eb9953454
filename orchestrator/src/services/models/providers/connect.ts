import { type ConnectedProvider, type NewProvider, plural } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import type { Send } from "../../../base/egress/client.ts";
import { UserError } from "../../../base/errors.ts";
import type { Transact } from "../../../base/events/transact.ts";
import type { Vault } from "../../../base/vault.ts";
import { record } from "../../../work/audit/record.ts";
import { type Address, readAddress } from "./asking/address.ts";
import { type Caller, createCaller, Unreachable } from "./asking/caller.ts";
import { keyHeaders, openCredentials, readHeaders, readKey, sealCredentials } from "./asking/credentials.ts";
import { kinds } from "./asking/kinds.ts";
import { checkModel, type Verdict, type Wish } from "./check.ts";
import { keepReported } from "./known.ts";
import { describeModel, recogniseService } from "./services/services.ts";
import { emptySurvey, type Survey, surveyAddress } from "./survey.ts";
import { type ProviderRow, providerModels, providers } from "./tables.ts";

export interface Reach {
  db: Db;
  vault: Vault;
  send: Send;
}

const TIMEOUT_MS = 15_000;

/** Stores nothing unless the check passes. `before` is the provider that has this name now. */
export async function connectProvider(
  { transact, vault, send }: Reach & { transact: Transact },
  input: NewProvider & { name: string },
  before: ProviderRow | undefined,
  signal?: AbortSignal,
): Promise<Pick<ConnectedProvider, "passedOver">> {
  const { name } = input;
  const kind = kinds[input.kind];
  const given = input.baseUrl || kind.baseUrl || (before?.kind === input.kind && before.baseUrl);
  const key = readKey(input.key);
  if (!given) throw new UserError("bad_provider_address", "Give the address, such as http://localhost:11434.");
  if (!key && given === kind.baseUrl && !input.baseUrl) {
    throw new UserError("bad_provider_key", "This provider needs a key. Enter one.");
  }
  const address = readAddress(given, kind.version);
  // What was stored for one service is never sent to another.
  const same = before?.kind === input.kind && address.bases.includes(before.baseUrl) ? before : undefined;
  const ofTheKey = keyHeaders(kind, key);
  const stillWanted = Object.entries(same?.headers ?? {}).filter(([header]) => !ofTheKey.includes(header));
  const headers =
    input.headers === undefined
      ? openCredentials(vault, { key: null, headers: Object.fromEntries(stillWanted) }).headers
      : readHeaders(input.headers, ofTheKey);
  const credentials = { key, headers };
  const shown = address.bases.at(-1) ?? given;
  const caller = createCaller(send, { kind, shown, credentials, timeoutMs: TIMEOUT_MS, signal });

  const named = input.defaultModel ?? address.deployment ?? (same?.named ? same.defaultModel : undefined);
  const wish = { named, before: same?.defaultModel, check: input.check ?? true };
  const { survey, reached, verdict } = await examine(caller, address, wish);
  const { baseUrl, model, checked, warning, passedOver } = verdict;
  const service = reached ? await recogniseService(caller, baseUrl, survey.listing ?? []) : (same?.service ?? null);
  const facts = reached ? await describeModel(caller, { service, baseUrl }, model, false) : {};
  signal?.throwIfAborted();

  const fields = {
    ...sealCredentials(vault, credentials),
    ...{ kind: input.kind, baseUrl, service, askedAt: reached ? new Date() : null },
    ...{ defaultModel: model, named: named !== undefined, checked, warning },
    models: [...new Set([model, ...survey.models])],
  };
  await transact(async (unit) => {
    const { tx } = unit;
    await tx
      .insert(providers)
      .values({ name, ...fields })
      .onConflictDoUpdate({ target: providers.name, set: fields });
    if (reached || !same)
      await tx.update(providerModels).set({ reported: {} }).where(eq(providerModels.provider, name));
    await keepReported(tx, name, survey.listing ?? []);
    await keepReported(tx, name, [{ id: model, facts }]);
    const count = Object.keys(credentials.headers).length;
    const extra = count > 0 ? ` and ${plural(count, "extra header")}` : "";
    await record(
      unit,
      "provider.connect",
      `Connected the provider "${name}", with ${credentials.key ? "a" : "no"} key${extra}.`,
    );
  });
  return { passedOver };
}

/** Checks another model of a provider that is connected. */
export async function checkStored(reach: Reach, row: ProviderRow, wish: Wish, signal?: AbortSignal): Promise<Verdict> {
  return (await examine(callerFor(reach, row, TIMEOUT_MS, signal), addressOf(row), wish)).verdict;
}

export function addressOf({ baseUrl }: ProviderRow): Address {
  return { bases: [baseUrl], azure: readAddress(baseUrl).azure };
}

export function callerFor({ vault, send }: Reach, row: ProviderRow, timeoutMs: number, signal?: AbortSignal): Caller {
  const credentials = openCredentials(vault, row);
  return createCaller(send, { kind: kinds[row.kind], shown: row.baseUrl, credentials, timeoutMs, signal });
}

async function examine(
  caller: Caller,
  address: Address,
  wish: Wish,
): Promise<{ survey: Survey; reached: boolean; verdict: Verdict }> {
  try {
    const survey = await surveyAddress(caller, address);
    return { survey, reached: true, verdict: await checkModel(caller, survey, wish) };
  } catch (error) {
    // With no check and a model to go by, a service that is not running yet can be stored.
    if (wish.check || !(wish.named ?? wish.before) || !(error instanceof Unreachable)) throw error;
    const survey = emptySurvey(address);
    const verdict = await checkModel(caller, survey, wish);
    const warning = `${caller.shown} could not be reached when ${verdict.model} was chosen.`;
    return { survey, reached: false, verdict: { ...verdict, warning } };
  }
}
