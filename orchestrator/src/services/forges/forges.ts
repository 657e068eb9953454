import { setMaxListeners } from "node:events";
import type { Actor, Credential, Forge, ForgeRepository, NewForge } from "@deskhand/protocol";
import { forgeKinds } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import pLimit from "p-limit";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import { createClient } from "../../base/egress/client.ts";
import { notFound, UserError } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Transact } from "../../base/events/transact.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { Vault } from "../../base/vault.ts";
import { record } from "../../work/audit/record.ts";
import { parseRepositoryUrl, type RepositoryUrl } from "../git/context/git.ts";
import { apiOriginOf, forgeUrlOf, pathOn } from "./clients/address.ts";
import type { ForgeClient } from "./clients/client.ts";
import { ForgeError } from "./clients/errors.ts";
import { createTransport, type TransportOptions } from "./clients/transport.ts";
import { createOwnTokens, type OwnTokens } from "./own-tokens.ts";
import { type ForgeRow, forges } from "./tables.ts";

export interface Forges {
  list(): Forge[];
  connect(input: NewForge, by: Actor): Promise<Forge>;
  remove(name: string, by: Actor): Promise<void>;
  repositories(name: string): Promise<{ repositories: ForgeRepository[]; more: boolean; warning?: string }>;
  /** The forge that has a repository, and its path there. Null for one that is not trusted with a forge's token. */
  locate(repository: { url: string; trusted: boolean }): { forge: Forge; path: string } | null;
  /** What git uses for a repository that has no credential of its own. */
  credentialFor(address: RepositoryUrl): Credential | undefined;
  ask<T>(name: string, work: (client: ForgeClient) => Promise<T>, replies?: TransportOptions["replies"]): Promise<T>;
  own: OwnTokens;
  /** Cuts off the requests under way. */
  close(): void;
}

type Place = Pick<ForgeRow, "name" | "kind" | "url">;

interface Dependencies {
  db: Db;
  bus: Bus;
  transact: Transact;
  vault: Vault;
  settings: Pick<Settings, "proxy">;
}

// Loaded on first use: the two libraries are large.
const clients = {
  github: () => import("./clients/github.ts"),
  gitlab: () => import("./clients/gitlab.ts"),
  gitea: () => import("./clients/gitea.ts"),
};

export async function createForges({ db, bus, transact, vault, settings }: Dependencies): Promise<Forges> {
  const send = createClient(settings.proxy);
  const closer = new AbortController();
  setMaxListeners(0, closer.signal);
  // Git asks for a credential without waiting, so the few rows are also held here. Only this file writes them.
  const read = () => db.select().from(forges).orderBy(forges.createdAt, forges.name);
  let rows = await read();
  const oneAtATime = pLimit(1);

  async function changed(): Promise<void> {
    // One at a time, or a slow earlier read could bring back a token that was removed.
    await oneAtATime(async () => {
      rows = await read();
    });
    bus.publish({ type: "changed", topic: "forges", id: null });
  }

  function find(name: string): ForgeRow {
    const row = rows.find((each) => each.name === name);
    if (!row) throw notFound("forge", name);
    return row;
  }

  async function note({ name, token }: ForgeRow, change: Partial<ForgeRow>): Promise<void> {
    // What was said of a token does not hold for the one that has replaced it.
    if (!rows.some((row) => row.name === name && row.token === token)) return;
    await db.update(forges).set(change).where(eq(forges.name, name));
    await changed();
  }

  async function clientOf(
    forge: Place,
    options: Pick<TransportOptions, "token" | "rest" | "replies">,
  ): Promise<ForgeClient> {
    const own = { send, origin: apiOriginOf(forge), host: forge.name, signal: closer.signal };
    const transport = createTransport({ ...options, ...own });
    return (await clients[forge.kind]()).createClient({ url: forge.url, token: options.token }, transport);
  }

  /** For a token other than the shared one, whose rate limit is not kept. */
  const clientWith = (forge: Place, token: string) =>
    clientOf(forge, { token, rest: { until: () => null, begin: async () => {} } });

  async function accountWith(forge: Place, token: string): Promise<string> {
    if (!/^[!-~]{8,}$/.test(token)) {
      throw new UserError("bad_forge_token", "The token is too short, or has a space or an unusual character in it.");
    }
    return accountOf(await clientWith(forge, token), forge.url);
  }

  const ask: Forges["ask"] = async (name, work, replies) => {
    const row = find(name);
    const rest = { until: () => find(name).restUntil, begin: (restUntil: Date) => note(row, { restUntil }) };
    try {
      const result = await work(await clientOf(row, { token: vault.open(row.token), rest, replies }));
      if (row.problem) await note(row, { problem: null });
      return result;
    } catch (error) {
      const refused = error instanceof ForgeError && error.fault === "token_refused";
      if (refused && !row.problem) await note(row, { problem: error.message });
      throw error;
    }
  };

  function locate(address: RepositoryUrl): { row: ForgeRow; path: string } | undefined {
    return rows.flatMap((row) => {
      const path = pathOn(row, address);
      return path ? [{ row, path }] : [];
    })[0];
  }

  return {
    ask,
    own: createOwnTokens({ db, transact, vault }, { all: () => rows, find, clientWith, accountWith }),
    list: () => rows.map(present),
    close: () => closer.abort(),

    async connect({ kind, token, ...input }, by) {
      const url = forgeUrlOf({ kind, ...input });
      const name = new URL(url).host;
      const fields = { kind, url, account: await accountWith({ name, kind, url }, token), token: vault.seal(token) };
      await transact(async (unit) => {
        await unit.tx
          .insert(forges)
          .values({ name, ...fields })
          .onConflictDoUpdate({ target: forges.name, set: { ...fields, problem: null, restUntil: null } });
        await record(
          unit,
          "forge.connected",
          `Stored a token of ${fields.account} for ${name} (${forgeKinds[kind].label}).`,
        );
      }, by);
      await changed();
      return present(find(name));
    },

    async remove(name, by) {
      await transact(async (unit) => {
        await unit.tx.delete(forges).where(eq(forges.name, find(name).name));
        await record(unit, "forge.removed", `Forgot the token for ${name}.`);
      }, by);
      await changed();
    },

    async repositories(name) {
      const { repositories, ...rest } = await ask(name, (client) => client.repositories());
      // The clone URL that a forge states is wrong where it is reached by another name, and would get no token.
      const { url } = find(name);
      return { repositories: repositories.map((each) => ({ ...each, url: `${url}/${each.path}.git` })), ...rest };
    },

    locate({ url, trusted }) {
      const found = trusted && locate(parseRepositoryUrl(url));
      return found ? { forge: present(found.row), path: found.path } : null;
    },

    credentialFor(address) {
      const row = address.kind === "http" ? locate(address)?.row : undefined;
      return row && { kind: "token", token: vault.open(row.token), username: row.account };
    },
  };
}

async function accountOf(client: ForgeClient, url: string): Promise<string> {
  const notThat = new UserError("bad_forge_address", `${url} is not that kind of forge. Check the kind and address.`);
  const account: unknown = await client.account().catch((error: unknown) => {
    if (error instanceof ForgeError && error.fault === "token_refused") {
      throw new ForgeError("token_refused", `${url} refused the token. Check that it is whole and has not expired.`);
    }
    throw error instanceof ForgeError && error.fault !== "missing" ? error : notThat;
  });
  if (typeof account !== "string" || account === "") throw notThat;
  return storable(account);
}

function present({ name, kind, url, account, problem, restUntil }: ForgeRow): Forge {
  const resting = restUntil !== null && restUntil.getTime() > Date.now();
  return { name, kind, url, account, problem, restUntil: resting ? restUntil.toISOString() : null };
}
