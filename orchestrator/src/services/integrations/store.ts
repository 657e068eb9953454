import type { Actor, Integration } from "@deskhand/protocol";
import { and, eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { systemNetwork } from "../../base/egress/network.ts";
import { notFound, UserError } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Action } from "../../base/events/facts.ts";
import type { Transact } from "../../base/events/transact.ts";
import { createLocks } from "../../base/locks.ts";
import type { Vault } from "../../base/vault.ts";
import { record } from "../../work/audit/record.ts";
import { findProject } from "../../work/projects/queries.ts";
import { readRepositoryTokens, SKIPS_PUSH_RULES } from "../secrets/repository-credentials.ts";
import type { Egress } from "./fetch.ts";
import { type Held, type Holder, isSignedOut } from "./held.ts";
import type { Remotes, Target } from "./remote.ts";
import { type IntegrationRow, integrationCalls, integrations, toolsOf } from "./tables.ts";

export interface StoreDependencies extends Pick<Egress, "settings"> {
  db: Db;
  bus: Bus;
  transact: Transact;
  vault: Vault;
}
export type Store = ReturnType<typeof createStore>;

const changed = (projectId: string) => ({ type: "changed", topic: "integrations", id: projectId }) as const;

/** What the owner's side and the sandboxes' side of integrations share. */
export function createStore({ db, bus, transact, vault, settings }: StoreDependencies) {
  const withLock = createLocks();
  const seal = (held: Held) => vault.seal(JSON.stringify(held));
  const open = ({ credential }: Pick<IntegrationRow, "credential">): Held => JSON.parse(vault.open(credential));
  let loaded: Promise<Remotes> | undefined;
  const remotes = () => {
    loaded ??= import("./remote.ts").then(({ createRemotes }) => createRemotes({ settings, network: systemNetwork }));
    return loaded;
  };

  async function update(row: IntegrationRow, fields: Partial<IntegrationRow>): Promise<IntegrationRow> {
    const [updated] = await db.update(integrations).set(fields).where(eq(integrations.id, row.id)).returning();
    bus.publish(changed(row.projectId));
    return updated ?? row;
  }

  async function noteCall(taskId: string, integration: string, tool: string): Promise<void> {
    const lastAt = new Date();
    const target = [integrationCalls.taskId, integrationCalls.integration, integrationCalls.tool];
    await db
      .insert(integrationCalls)
      .values({ taskId, integration, tool, lastAt })
      .onConflictDoUpdate({ target, set: { lastAt } });
  }

  function targetOf(row: IntegrationRow): Target {
    async function read(): Promise<Held> {
      const { id, credential } = integrations;
      const [stored] = await db.select({ credential }).from(integrations).where(eq(id, row.id));
      if (stored) return open(stored);
      throw new UserError("integration_not_found", "The integration has been removed or replaced.", { status: 404 });
    }
    const change: Holder["change"] = (make) =>
      withLock(row.id, async () => {
        const old = await read();
        const held = await make(old);
        if (held !== old) await update(row, { credential: seal(held) });
        return held;
      });
    return { url: row.url, trusted: row.trusted, holder: { read, change } };
  }

  return {
    seal,
    open,
    remotes,
    /** Makes a person's change, with its line in the audit log. */
    save: (project: string, by: Actor, action: Action, text: string, work: (tx: Db) => Promise<unknown>) =>
      transact(async (unit) => {
        await work(unit.tx);
        await record(unit, action, text, { project });
        unit.publish(changed(project));
      }, by),
    targetOf,
    update,
    noteCall,
    all: (projectId: string) =>
      db.select().from(integrations).where(eq(integrations.projectId, projectId)).orderBy(integrations.name),

    async find(project: string, name: string): Promise<IntegrationRow> {
      const { id } = await findProject(db, project);
      const named = and(eq(integrations.projectId, id), eq(integrations.name, name));
      const [row] = await db.select().from(integrations).where(named);
      if (!row) throw notFound("integration", name);
      return row;
    },

    /** Lists the tools again. If that fails, the known ones stay, and the problem is recorded. */
    async check(row: IntegrationRow): Promise<IntegrationRow> {
      try {
        const tools = JSON.stringify(await (await remotes()).listTools(targetOf(row)));
        return await update(row, { tools, problem: null, checkedAt: new Date() });
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        return update(row, { problem: error.message });
      }
    },

    async refuseRepositoryToken({ access }: Held): Promise<void> {
      if (access.kind !== "token" || !(await readRepositoryTokens(db, vault))(access.token)) return;
      throw new UserError("repository_credential", SKIPS_PUSH_RULES);
    },

    present(row: IntegrationRow): Integration {
      const held = open(row);
      return {
        name: row.name,
        url: row.url,
        access: held.access.kind,
        signedOut: isSignedOut(held),
        problem: row.problem,
        tools: toolsOf(row).map(({ name, description }) => ({
          name,
          description,
          enabled: !row.withheld.includes(name),
        })),
        checkedAt: row.checkedAt?.toISOString() ?? null,
      };
    },

    close: async () => (await loaded)?.close(),
  };
}
