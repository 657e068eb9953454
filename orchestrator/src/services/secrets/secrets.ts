import { type Actor, type Secret, type SecretChange, SecretName } from "@deskhand/protocol";
import { and, eq, inArray, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { notFound, UserError } from "../../base/errors.ts";
import type { Action } from "../../base/events/facts.ts";
import type { Transact } from "../../base/events/transact.ts";
import { newId } from "../../base/ids.ts";
import { createLocks } from "../../base/locks.ts";
import type { Caller, ProjectCaller } from "../../base/outward.ts";
import type { Vault } from "../../base/vault.ts";
import { record } from "../../work/audit/record.ts";
import { findProject, settingsOf } from "../../work/projects/queries.ts";
import { readHost } from "./hosts.ts";
import { readRepositoryTokens, SKIPS_PUSH_RULES } from "./repository-credentials.ts";
import { type SecretRow, secretGrants, secrets } from "./tables.ts";

/** A secret in the clear, for the web gateway alone. */
export interface Unlocked {
  name: string;
  placeholder: string;
  value: string;
  /** Why it must not be sent. */
  problem: string | null;
}

/** `project` is a project's id or name. */
export interface Secrets {
  list(project: string): Promise<Secret[]>;
  set(project: string, name: string, change: SecretChange, by: Actor): Promise<Secret>;
  remove(project: string, name: string, by: Actor): Promise<void>;
  /** Gives a starting sandbox its placeholders, as variables. */
  grant(task: { id: string; projectId: string }): Promise<{ name: string; value: string }[]>;
  /** The same for a sandbox with no task, which needs no grant. */
  placeholders(projectId: string): Promise<{ name: string; value: string }[]>;
  /** Those of a sandbox's secrets that are locked to `host`, as `spellHost` writes it. */
  lockedTo(caller: Caller | ProjectCaller, host: string): Promise<Unlocked[]>;
}

const MAX_SECRETS = 100;
const NEEDED_BY_SANDBOX = /^(PATH|HOME|USER|SHELL|DISPLAY|DOCKER_HOST|(HTTPS?|NO)_PROXY|DESKHAND_.*)$/i;

/** It never changes, so a file that an agent wrote it into keeps working. */
const placeholderOf = ({ id }: SecretRow) => `deskhand_placeholder_${id}`;
const variableOf = (row: SecretRow) => ({ name: row.name, value: placeholderOf(row) });

export function createSecrets({ db, transact, vault }: { db: Db; transact: Transact; vault: Vault }): Secrets {
  const withLock = createLocks();
  const rowsOf = (projectId: string) =>
    db.select().from(secrets).where(eq(secrets.projectId, projectId)).orderBy(secrets.name);
  const save = (project: string, by: Actor, action: Action, text: string, work: (tx: Db) => Promise<unknown>) =>
    transact(async (unit) => {
      await work(unit.tx);
      await record(unit, action, text, { project });
      unit.publish({ type: "changed", topic: "secrets", id: project });
    }, by);

  function present(row: SecretRow, problem: string | null): Secret {
    const { name, hosts, updatedAt } = row;
    return { name, hosts, placeholder: placeholderOf(row), problem, updatedAt: updatedAt.toISOString() };
  }

  /** A repository may be given the same token later, so this is asked at every use. */
  async function unlock(rows: SecretRow[]): Promise<Unlocked[]> {
    if (rows.length === 0) return [];
    const isRepositoryToken = await readRepositoryTokens(db, vault);
    return rows.map((row) => {
      const value = vault.open(row.value);
      const problem = isRepositoryToken(value) ? SKIPS_PUSH_RULES : null;
      return { name: row.name, placeholder: placeholderOf(row), value, problem };
    });
  }

  async function store(projectId: string, name: string, change: SecretChange, by: Actor): Promise<Secret> {
    const rows = await rowsOf(projectId);
    const old = rows.find((row) => row.name === name);
    const hosts = change.hosts ? [...new Set(change.hosts.map(readHost))] : old?.hosts;
    const value = change.value === undefined ? old?.value : vault.seal(change.value);
    if (!hosts || !value) throw new UserError("incomplete_secret", "A new secret needs a value and a host.");
    // Otherwise a stored value could be read by sending it to a host of one's own.
    if (change.value === undefined && hosts.some((host) => !old?.hosts.includes(host))) {
      throw new UserError("value_needed", "To send a secret to another host, enter its value again.");
    }
    if (!old && rows.length >= MAX_SECRETS) {
      throw new UserError("too_many_secrets", `A project may have ${MAX_SECRETS} secrets. Remove one first.`);
    }
    const row = { id: old?.id ?? newId(), projectId, name, hosts, value, updatedAt: new Date() };
    const [unlocked] = await unlock([row]);
    if (unlocked?.problem) throw new UserError("repository_credential", unlocked.problem);
    await save(projectId, by, "secret.set", `Set the secret ${name}, locked to ${hosts.join(", ")}.`, (tx) =>
      tx.insert(secrets).values(row).onConflictDoUpdate({ target: secrets.id, set: row }),
    );
    return present(row, null);
  }

  return {
    async list(project) {
      const rows = await rowsOf((await findProject(db, project)).id);
      const unlocked = await unlock(rows);
      return rows.map((row, index) => present(row, unlocked[index]?.problem ?? null));
    },

    async set(projectName, name, change, by) {
      const project = await findProject(db, projectName);
      const fault = SecretName.safeParse(name).error?.issues[0]?.message;
      if (fault) throw new UserError("bad_secret_name", `${fault}.`);
      if (NEEDED_BY_SANDBOX.test(name)) {
        throw new UserError("bad_secret_name", `A sandbox needs ${name} for itself. Choose another name.`);
      }
      if (settingsOf(project).variables.some((variable) => variable.name === name)) {
        throw new UserError(
          "name_taken",
          `${name} is also a variable that the agent can read. Remove it under Settings → Sandbox first.`,
        );
      }
      return withLock(project.id, () => store(project.id, name, change, by));
    },

    async remove(project, name, by) {
      const { id } = await findProject(db, project);
      const named = and(eq(secrets.projectId, id), eq(secrets.name, name));
      const remove = async (tx: Db) => {
        if ((await tx.delete(secrets).where(named)).rowCount === 0) throw notFound("secret", name);
      };
      await withLock(id, () => save(id, by, "secret.removed", `Removed the secret ${name}.`, remove));
    },

    grant: ({ id: taskId, projectId }) =>
      withLock(projectId, async () => {
        const rows = await rowsOf(projectId);
        const grants = rows.map(({ id }) => ({ taskId, secretId: id }));
        if (grants.length > 0) await db.insert(secretGrants).values(grants).onConflictDoNothing();
        return rows.map(variableOf);
      }),

    placeholders: async (projectId) => (await rowsOf(projectId)).map(variableOf),

    async lockedTo(caller, host) {
      if (!("taskId" in caller || caller.usesSecrets)) return [];
      const grantedTo = (taskId: string) =>
        db.select({ id: secretGrants.secretId }).from(secretGrants).where(eq(secretGrants.taskId, taskId));
      const own =
        "taskId" in caller ? inArray(secrets.id, grantedTo(caller.taskId)) : eq(secrets.projectId, caller.projectId);
      return unlock(
        await db
          .select()
          .from(secrets)
          .where(and(own, sql`${secrets.hosts} ? ${host}`)),
      );
    },
  };
}
