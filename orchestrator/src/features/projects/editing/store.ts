import type { Actor, Credential } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import { isDuplicate } from "../../../base/db/violations.ts";
import { conflict, type UserError } from "../../../base/errors.ts";
import type { Action } from "../../../base/events/facts.ts";
import { inParallel } from "../../../base/in-parallel.ts";
import { lockBoard } from "../../../work/aggregate/lock.ts";
import { record } from "../../../work/audit/record.ts";
import { followRename } from "../../../work/board/pin.ts";
import { repositoriesOf, settingsOf } from "../../../work/projects/queries.ts";
import { SCRIPT_KINDS } from "../../../work/projects/scripts.ts";
import { type ProjectRow, projects, type RepositoryRow, repositories } from "../../../work/projects/tables.ts";
import { guardBuiltIn } from "./built-in.ts";
import { type Draft, type DraftRepository, primaryOf } from "./draft.ts";
import type { ProjectsDependencies } from "./projects.ts";
import { dropUnused, markRemoved } from "./removal.ts";
import { detachedBy, refuseContinuedBase, refuseStrandedPushes, refuseStrandedTasks } from "./stranding.ts";

/** `renamed` is the repository as it was, if its new base branch is the old one under another name. */
type Reached = DraftRepository & { baseBranch: string; renamed?: RepositoryRow };

/** Turns upstream's refusal of one repository into the error to throw. */
export type Blame = (repository: DraftRepository, error: unknown) => unknown;

/** Who changes a project, and how the audit log puts it. With no text, it is not listed. */
export interface Edit {
  by: Actor;
  action: Action;
  text: string | null;
}

export interface Store {
  load(project: ProjectRow): Promise<Draft>;
  /** Makes `after` true in the mirrors and the database, or changes neither. The caller holds the project's lock. */
  save(before: Draft | undefined, after: Draft, edit: Edit, blame?: Blame): Promise<void>;
}

export function nameTaken(name: string): UserError {
  return conflict("project_exists", `There is a project named ${JSON.stringify(name)} already. Choose another name.`);
}

export function createStore({ db, bus, transact, git, vault }: ProjectsDependencies): Store {
  const sealed = (credential: Credential | null | undefined) =>
    credential !== undefined && {
      credentialKind: credential?.kind ?? ("none" as const),
      credential: credential && vault.seal(JSON.stringify(credential)),
    };

  /** Mirrors a new repository or tries a change to a known one, and returns its base branch. */
  async function reachUpstream(repository: DraftRepository, row: RepositoryRow | undefined): Promise<string> {
    const { id, url, trusted, credential } = repository;
    if (!row) {
      const wanted = { id, url, trusted, baseBranch: repository.baseBranch, credential: credential ?? undefined };
      return (await git.attach(wanted)).baseBranch;
    }
    const baseBranch = repository.baseBranch === row.baseBranch ? undefined : repository.baseBranch;
    // A credential can be forgotten even where upstream then refuses.
    if (baseBranch || credential) await git.verify({ ...row, trusted }, { baseBranch, credential });
    return baseBranch ?? row.baseBranch;
  }

  async function reachAll(draft: Draft, rows: Map<string, RepositoryRow>, blame: Blame) {
    const reached: Reached[] = [];
    // Every clone is waited for, so that none can outlive the cleaning up after a failure.
    await inParallel([...draft.repositories.entries()], async ([index, repository]) => {
      const row = rows.get(repository.id);
      const baseBranch = await reachUpstream(repository, row).catch((error) => {
        throw blame(repository, error);
      });
      const isRenamed = row && row.baseBranch !== baseBranch && (await git.wasRenamed(row, baseBranch));
      reached[index] = { ...repository, baseBranch, ...(isRenamed && { renamed: row }) };
    });
    return reached;
  }

  async function write(before: Draft | undefined, after: Draft, reached: Reached[], { by, action, text }: Edit) {
    const { repositories: _, ...project } = after;
    const detached = detachedBy(before, after).map(({ id }) => id);
    await transact(async (unit) => {
      const { tx } = unit;
      if (before) {
        // No task may start between the check and the change.
        const board = await lockBoard(unit, project.id);
        await refuseStrandedTasks(tx, before, after);
        for (const repository of reached) await refuseContinuedBase(tx, repository);
        for (const { renamed, baseBranch } of reached) if (renamed) await followRename(board, renamed, baseBranch);
        await tx.update(projects).set(project).where(eq(projects.id, project.id));
        await markRemoved(tx, detached);
      } else await tx.insert(projects).values(project);
      const now = Date.now();
      for (const [index, { credential, renamed: _, ...repository }] of reached.entries()) {
        const values = { ...repository, ...sealed(credential), ...(credential && { problem: null }) };
        await tx
          .insert(repositories)
          // The time of creation is also what keeps them in the order given.
          .values({ ...values, projectId: project.id, createdAt: new Date(now + index) })
          .onConflictDoUpdate({ target: repositories.id, set: values });
      }
      if (text) await record(unit, action, text, { project: project.id });
      // An entry of its own, or a YAML file could lift the rule unseen.
      const { requireApproval } = settingsOf(project);
      if (before && settingsOf(before).requireApproval !== requireApproval) {
        const turned = `Turned the required approval ${requireApproval ? "on" : "off"}.`;
        await record(unit, "project.approval", turned, { project: project.id });
      }
    }, by);
  }

  return {
    async load({ id, name, settings, yamlStartup, yamlSetup }) {
      const rows = await repositoriesOf(db, id);
      const drafts = rows.map(({ id, name, url, baseBranch, primary, trusted }) => ({
        id,
        name,
        url,
        baseBranch,
        primary,
        trusted,
      }));
      return { id, name, settings, yamlStartup, yamlSetup, repositories: drafts };
    },

    async save(before, after, edit, blame = (_, error) => error) {
      guardBuiltIn(after.id, after);
      await refuseStrandedTasks(db, before, after);
      await refuseStrandedPushes(db, git, before, after);
      const rows = new Map((await repositoriesOf(db, after.id)).map((row) => [row.id, row]));
      try {
        await write(before, after, await reachAll(after, rows, blame), edit);
      } catch (error) {
        // A commit whose answer was lost may have happened, so only mirrors that are known to have no row go.
        const kept = new Set((await repositoriesOf(db, after.id)).map(({ id }) => id));
        await Promise.all(after.repositories.filter(({ id }) => !kept.has(id)).map(({ id }) => git.detach(id)));
        throw isDuplicate(error) ? nameTaken(after.name) : error;
      }
      bus.publish({ type: "changed", topic: "projects", id: after.id });
      const scriptChanged = SCRIPT_KINDS.some(({ fallback }) => before?.[fallback] !== after[fallback]);
      if (scriptChanged || primaryOf(before)?.id !== primaryOf(after)?.id) {
        bus.publish({ type: "changed", topic: "startup", id: after.id });
      }
      if (detachedBy(before, after).length > 0) await dropUnused(db, git);
      const specsMoved = before !== undefined && settingsOf(before).specs !== settingsOf(after).specs;
      for (const { id, trusted, credential } of after.repositories) {
        const opened = credential !== undefined || trusted !== rows.get(id)?.trusted;
        if (rows.has(id) && (opened || specsMoved)) await git.retryPushes({ repositoryId: id });
      }
      // What was kept in Deskhand goes upstream after a fetch.
      if (specsMoved && settingsOf(after).specs === "upstream") await git.refresh(after.id);
    },
  };
}
