import {
  type Actor,
  BUILT_IN_PROJECT,
  can,
  type Project,
  type ProjectSettings,
  type Subject,
} from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import { UserError } from "../../base/errors.ts";
import type { Action } from "../../base/events/facts.ts";
import { createLocks } from "../../base/locks.ts";
import { pairUp } from "../../services/agents/choice.ts";
import { lockBoard } from "../../work/aggregate/lock.ts";
import { record } from "../../work/audit/record.ts";
import { assertCan, inProjects } from "../../work/people/allowed.ts";
import { lockPeople, takeAllRoles } from "../../work/people/store.ts";
import { findVisibleProject } from "../../work/people/visible.ts";
import { isBuiltIn } from "../../work/projects/built-in.ts";
import { findProject, hasName, repositoriesOf, settingsOf } from "../../work/projects/queries.ts";
import { type ProjectRow, projects, repositories } from "../../work/projects/tables.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { automationsOf } from "../automations/store.ts";
import { guardBuiltIn } from "./editing/built-in.ts";
import { nameFault, refuse, settingsFault } from "./editing/checks.ts";
import {
  type Draft,
  emptyDraft,
  findRepository,
  withChange,
  withoutRepository,
  withRepository,
} from "./editing/draft.ts";
import type { Projects, ProjectsDependencies } from "./editing/projects.ts";
import { createStore, nameTaken } from "./editing/store.ts";
import { viewOf } from "./editing/view.ts";
import { asAllowed } from "./editing/vouch.ts";
import { applyManifest } from "./yaml/apply.ts";
import { describeLeftOut } from "./yaml/left-out.ts";
import { readManifest } from "./yaml/read.ts";
import { writeManifest } from "./yaml/write.ts";

export function createProjects(dependencies: ProjectsDependencies): Projects {
  const { db, bus, transact, git, providers, workflow } = dependencies;
  const store = createStore(dependencies);
  const withName = createLocks();
  const withId = createLocks();

  const view = async (row: ProjectRow) => viewOf(row, await repositoriesOf(db, row.id));
  const show = async (project: string) => view(await findProject(db, project));
  const named = async (name: string) => (await db.select().from(projects).where(hasName(name)))[0];

  /** The project is read again once the lock is held. */
  async function withProject<T>(project: string, work: (row: ProjectRow) => Promise<T>): Promise<T> {
    const { id } = await findProject(db, project);
    return withId(id, async () => work(await findProject(db, id)));
  }

  function change(
    project: string,
    by: Actor,
    subject: Subject | undefined,
    edit: (draft: Draft) => Promise<[Draft, Action, string | null]>,
  ): Promise<Project> {
    return withProject(project, async (row) => {
      const before = await store.load(row);
      const [after, action, text] = await edit(before);
      await store.save(before, asAllowed(before, after, subject), { by, action, text });
      return show(row.id);
    });
  }

  async function withSettings(draft: Draft, given: Partial<ProjectSettings>): Promise<Draft> {
    refuse("bad_setting", settingsFault(given));
    const settings = { ...draft.settings, ...Object.fromEntries(Object.entries(given).filter(isGiven)) };
    if (given.provider && given.provider !== draft.settings.provider) {
      await providers.resolve({ provider: given.provider, model: given.model ?? null });
    }
    const pairing = [given.agent, given.agentCommand, given.provider];
    const whole = settingsOf({ settings });
    if (pairing.some((each) => each !== undefined)) pairUp(whole, await providers.resolve(whole));
    // Another provider does not have the last one's model.
    const switched = given.provider !== undefined && given.provider !== (draft.settings.provider ?? null);
    return { ...draft, settings: switched ? { ...settings, model: given.model ?? null } : settings };
  }

  /** False when a task was added meanwhile: its sandbox must be destroyed too. */
  function deleteIfEmpty(id: string, by: Actor): Promise<boolean> {
    return transact(async (unit) => {
      const { tx } = unit;
      // First, as in a change of role, which then waits for the project's row.
      await lockPeople(tx);
      await lockBoard(unit, id);
      if ((await tx.$count(tasks, eq(tasks.projectId, id))) > 0) return false;
      await record(unit, "project.delete", "Deleted the project, with its tasks and credentials.", { project: id });
      await takeAllRoles(unit, id);
      await tx.delete(projects).where(eq(projects.id, id));
      return true;
    }, by);
  }

  return {
    show,
    async list(subject) {
      const visible = subject && inProjects(subject, projects.id);
      const rows = await db.select().from(projects).where(visible).orderBy(projects.name);
      return Promise.all(rows.filter(({ id }) => !isBuiltIn(id)).map(view));
    },

    create: ({ name, repositories, settings }, by) =>
      withName(name, async () => {
        refuse("bad_name", nameFault(name));
        if (await named(name)) throw nameTaken(name);
        if (repositories.filter(({ primary }) => primary).length > 1) {
          throw new UserError("two_primaries", "Only one repository can be primary.");
        }
        const draft = repositories.reduce(withRepository, await withSettings(emptyDraft(name), settings));
        const held = draft.repositories.filter(({ credential }) => credential).map(({ name }) => name);
        const text = `Added the project${held.length > 0 ? `, with a credential for ${held.join(", ")}` : ""}.`;
        await store.save(undefined, draft, { by, action: "project.create", text });
        return show(draft.id);
      }),

    update: (project, { name, settings = {} }, by, subject) =>
      change(project, by, subject, async (draft) => {
        refuse("bad_name", name && nameFault(name));
        const after = await withSettings({ ...draft, name: name ?? draft.name }, settings);
        const changed = [...(name === undefined ? [] : ["name"]), ...Object.keys(settings)];
        return [after, "project.change", changed.length > 0 ? `Set ${changed.join(", ")}.` : null];
      }),

    remove: (project, by) =>
      withProject(project, async ({ id }) => {
        guardBuiltIn(id);
        const mirrors = await db.select().from(repositories).where(eq(repositories.projectId, id));
        do await workflow.removeAll(id, by);
        while (!(await deleteIfEmpty(id, by)));
        bus.publish({ type: "changed", topic: "projects", id });
        for (const mirror of mirrors) await git.detach(mirror.id);
      }),

    addRepository: (project, input, by, subject) =>
      change(project, by, subject, async (draft) => {
        const after = withRepository(draft, input);
        const added = after.repositories.find(({ id }) => !draft.repositories.some((old) => old.id === id));
        const credential = added?.credential ? ", with a credential" : "";
        return [after, "repository.attach", `Attached the repository ${added?.name}${credential}.`];
      }),

    updateRepository: (project, repository, wanted, by, subject) =>
      change(project, by, subject, async (draft) => {
        const { id, name } = findRepository(draft, repository);
        const after = withChange(draft, id, wanted);
        if (wanted.trusted) return [after, "repository.trust", `Trusted the repository ${name}.`];
        if (wanted.credential === undefined) return [after, "repository.change", `Changed the repository ${name}.`];
        return [
          after,
          "repository.credential",
          `${wanted.credential ? "Replaced" : "Forgot"} the credential of ${name}.`,
        ];
      }),

    removeRepository: (project, repository, by) =>
      change(project, by, undefined, async (draft) => {
        const { id, name } = findRepository(draft, repository);
        const text = `Detached the repository ${name}, and forgot any credential for it.`;
        return [withoutRepository(draft, id), "repository.detach", text];
      }),

    async apply({ yaml, ...options }, by, subject) {
      const manifest = readManifest(yaml);
      const apply = (row?: ProjectRow) =>
        applyManifest({ ...dependencies, store }, manifest, row, options, by, subject);
      return withName(manifest.name, async () => {
        const isOwn = subject && manifest.name === BUILT_IN_PROJECT.name;
        const existing = await (isOwn ? findVisibleProject(db, subject, manifest.name) : named(manifest.name));
        // One that is invisible is treated as a new one, which its caller may not add.
        if (!existing || (subject && !can(subject, "read", { projectId: existing.id }))) return apply();
        if (subject) assertCan(subject, "maintain", { projectId: existing.id });
        return withProject(existing.id, apply);
      });
    },

    async exportYaml(project) {
      const row = await findProject(db, project);
      const shown = await view(row);
      const comment = await describeLeftOut(db, shown, dependencies);
      return (comment && `${comment}\n`) + writeManifest(shown, row, await automationsOf(db, row.id));
    },
  };
}

const isGiven = ([, value]: [string, unknown]): boolean => value !== undefined;
