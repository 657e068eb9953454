import { type Actor, type Integration, IntegrationName, type NewIntegration } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { destinationOf } from "../../base/egress/address.ts";
import { notFound, UserError } from "../../base/errors.ts";
import { newId } from "../../base/ids.ts";
import { createLocks } from "../../base/locks.ts";
import { findProject } from "../../work/projects/queries.ts";
import type { Held } from "./held.ts";
import type { Store } from "./store.ts";
import { integrations, toolsOf } from "./tables.ts";

/** `project` is a project's id or name. */
export interface Integrations {
  list(project: string): Promise<Integration[]>;
  /**
   * Nothing is stored unless the server lists its tools. With OAuth that has to wait for the sign-in.
   * The address may be private if an administrator `vouches` for it, or has done so before.
   */
  connect(project: string, name: string, input: NewIntegration, by: Actor, vouches: boolean): Promise<Integration>;
  check(project: string, name: string): Promise<Integration>;
  setTool(project: string, name: string, tool: { name: string; enabled: boolean }, by: Actor): Promise<Integration>;
  remove(project: string, name: string, by: Actor): Promise<void>;
}

const MAX_INTEGRATIONS = 30;

function readAddress(text: string): string {
  const url = URL.parse(text);
  if (!url || !destinationOf(url)) {
    throw new UserError("bad_address", "Give the MCP server's whole address, such as https://mcp.example.com/mcp.");
  }
  if (url.username || url.password) {
    throw new UserError("bad_address", "The address is shown in settings, so give its password as a token instead.");
  }
  url.hash = "";
  return url.href;
}

function readAccess(access: NewIntegration["access"]): Held {
  if (access.kind === "oauth" && access.clientSecret && !access.clientId) {
    throw new UserError("client_needed", "A client secret goes with a client id.");
  }
  return {
    access:
      access.kind === "token" && !access.header
        ? { ...access, token: access.token.replace(/^Bearer\s+/i, "") }
        : access,
  };
}

export function createIntegrations(db: Db, store: Store): Integrations {
  const withLock = createLocks();

  return {
    list: async (project) => (await store.all((await findProject(db, project)).id)).map(store.present),

    async connect(project, name, input, by, vouches) {
      const { id: projectId } = await findProject(db, project);
      const fault = IntegrationName.safeParse(name).error?.issues[0]?.message;
      if (fault) throw new UserError("bad_integration_name", `${fault}.`);
      const url = readAddress(input.url);
      const held = readAccess(input.access);
      await store.refuseRepositoryToken(held);
      const all = await store.all(projectId);
      const trusted = vouches || all.some((row) => row.trusted && row.url === url);
      const others = all.filter((row) => row.name !== name);
      if (others.length >= MAX_INTEGRATIONS) {
        throw new UserError("too_many_integrations", `A project may have ${MAX_INTEGRATIONS} integrations.`);
      }
      const holder = { read: async () => held, change: async () => held };
      const tools =
        held.access.kind === "oauth" ? null : await (await store.remotes()).listTools({ url, trusted, holder });
      const fields = {
        id: newId(),
        url,
        trusted,
        credential: store.seal(held),
        tools: JSON.stringify(tools ?? []),
        problem: null,
        checkedAt: tools && new Date(),
      };
      await store.save(
        projectId,
        by,
        "integration.set",
        `Set the integration ${name}, at ${new URL(url).origin}.`,
        (tx) =>
          tx
            .insert(integrations)
            .values({ projectId, name, ...fields })
            .onConflictDoUpdate({ target: [integrations.projectId, integrations.name], set: fields }),
      );
      return store.present(await store.find(projectId, name));
    },

    check: async (project, name) => store.present(await store.check(await store.find(project, name))),

    setTool: (project, name, tool, by) =>
      withLock(name, async () => {
        const row = await store.find(project, name);
        if (!toolsOf(row).some((known) => known.name === tool.name)) throw notFound("tool", tool.name);
        const others = row.withheld.filter((withheld) => withheld !== tool.name);
        const withheld = tool.enabled ? others : [...others, tool.name];
        const text = `Turned ${tool.enabled ? "on" : "off"} the tool ${tool.name} of ${name}.`;
        await store.save(row.projectId, by, "integration.tool", text, (tx) =>
          tx.update(integrations).set({ withheld }).where(eq(integrations.id, row.id)),
        );
        return store.present({ ...row, withheld });
      }),

    async remove(project, name, by) {
      const { id, projectId } = await store.find(project, name);
      await store.save(projectId, by, "integration.removed", `Removed the integration ${name}.`, (tx) =>
        tx.delete(integrations).where(eq(integrations.id, id)),
      );
    },
  };
}
