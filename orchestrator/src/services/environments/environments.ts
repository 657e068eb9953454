import { createHash } from "node:crypto";
import type { Actor } from "@deskhand/protocol";
import type { EnvironmentRef } from "@deskhand/protocol/link";
import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import type { Action } from "../../base/events/facts.ts";
import type { Transact } from "../../base/events/transact.ts";
import type { Log } from "../../base/log.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { Runtime } from "../../host/runtime/runtime.ts";
import { record } from "../../work/audit/record.ts";
import { repositoriesOf } from "../../work/projects/queries.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";
import { type Archives, createArchives } from "./archives.ts";
import { type EnvironmentRow, environments } from "./tables.ts";

type Repositories = Pick<RepositoryRow, "id" | "primary">[];

/** A change to a project's row. With a `deed` it is in the audit log. */
export type Edit = Partial<Omit<EnvironmentRow, "projectId">> & { deed?: [Action, string] };

export interface Environments {
  /** What a sandbox with the project's present repositories starts from. */
  current(projectId: string): Promise<EnvironmentRef | null>;
  /** What a task with these repositories starts from. This counts as a use, whether or not there is one. */
  forTask(projectId: string, repositories: Repositories): Promise<EnvironmentRef | null>;
  /** The digest of what must be the same for an environment to be used at all. */
  placeOf(repositories: Repositories): string;
  find(projectId: string): Promise<EnvironmentRow | undefined>;
  /** Makes the row if need be, and edits it under its lock. An archive that it no longer names is removed. */
  change(projectId: string, edit: (row: EnvironmentRow) => Edit | null, by?: Actor): Promise<void>;
  /** Forgets an archive that is missing or damaged, unless it has been replaced. */
  lose(projectId: string, id: string): Promise<void>;
  archives: Archives;
}

interface Dependencies {
  db: Db;
  transact: Transact;
  log: Log;
  settings: Pick<Settings, "home" | "minFreeMb" | "environmentsMb">;
  runtime: Pick<Runtime, "system">;
}

export const digest = (value: unknown): string => createHash("sha256").update(JSON.stringify(value)).digest("hex");

export function createEnvironments({ db, transact, log, settings, runtime }: Dependencies): Environments {
  const archives = createArchives(settings);
  const isOf = (projectId: string) => eq(environments.projectId, projectId);
  const find = async (projectId: string) => (await db.select().from(environments).where(isOf(projectId)))[0];
  const placeOf = (repositories: Repositories) =>
    digest([runtime.system.architecture, repositories.map(({ id, primary }) => `${id} ${primary}`).sort()]);

  async function usable(row: EnvironmentRow | undefined, repositories: Repositories): Promise<EnvironmentRef | null> {
    const built = row?.built;
    return built?.inputs.place === placeOf(repositories) && (await archives.isThere(built)) ? { id: built.id } : null;
  }

  const change: Environments["change"] = async (projectId, edit, by) => {
    const replaced = await transact(async (unit) => {
      const [row] = await unit.tx
        .insert(environments)
        .values({ projectId })
        .onConflictDoUpdate({ target: environments.projectId, set: { projectId } })
        .returning();
      const edited = row && edit(row);
      if (!edited) return undefined;
      const { deed, ...values } = edited;
      await unit.tx.update(environments).set(values).where(isOf(projectId));
      if (deed) await record(unit, ...deed, { project: projectId });
      unit.publish({ type: "changed", topic: "environment", id: projectId });
      return values.built === undefined ? undefined : row.built;
    }, by);
    if (replaced) await archives.remove(replaced.id).catch((err) => log.warn({ err }, "An archive was not removed"));
  };

  return {
    ...{ archives, find, change, placeOf },
    current: async (projectId) => usable(await find(projectId), await repositoriesOf(db, projectId)),
    async forTask(projectId, repositories) {
      const usedAt = new Date();
      const [row] = await db
        .insert(environments)
        .values({ projectId, usedAt })
        .onConflictDoUpdate({ target: environments.projectId, set: { usedAt } })
        .returning();
      return usable(row, repositories);
    },
    lose: (projectId, id) =>
      change(projectId, ({ built }) =>
        built?.id === id
          ? { built: null, deed: ["environment.drop", "Dropped the environment, which was missing or damaged."] }
          : null,
      ),
  };
}
