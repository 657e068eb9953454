import type { Project, ProjectSettings } from "@deskhand/protocol";
import { eq, notInArray } from "drizzle-orm";
import { UserError } from "../../base/errors.ts";
import { createLocks } from "../../base/locks.ts";
import { pairUp } from "../../services/agents/choice.ts";
import { BUILT_IN_IDS } from "../../work/projects/built-in.ts";
import { findProject, repositoriesOf, settingsOf } from "../../work/projects/queries.ts";
import { type ProjectRow, projects } from "../../work/projects/tables.ts";
import { lockProject } from "../../work/tasks/store.ts";
import { tasks } from "../../work/tasks/tables.ts";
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
import { applyManifest } from "./yaml/apply.ts";
import { readManifest } from "./yaml/read.ts";
import { writeManifest } from "./yaml/write.ts";

export function createProjects(dependencies: ProjectsDependencies): Projects {
  const { db, bus, git, providers, workflow } = dependencies;
  const store = createStore(dependencies);
  const withName = createLocks();
  const withId = createLocks();

  const view = async (row: ProjectRow) => viewOf(row, await repositoriesOf(db, row.id));
  const show = async (project: string) => view(await findProject(db, project));
  const named = async (name: string) => (await db.select().from(projects).where(eq(projects.name, name)))[0];

  /** The project is read again once the lock is held. */
  async function withProject<T>(project: string, work: (row: ProjectRow) => Promise<T>): Promise<T> {
    const { id } = await findProject(db, project);
    return withId(id, async () => work(await findProject(db, id)));
  }

  function change(project: string, edit: (draft: Draft) => Draft | Promise<Draft>): Promise<Project> {
    return withProject(project, async (row) => {
      const before = await store.load(row);
      await store.save(before, await edit(before));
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
  function deleteIfEmpty(id: string): Promise<boolean> {
    return db.transaction(async (tx) => {
      await lockProject(tx, id);
      if ((await tx.$count(tasks, eq(tasks.projectId, id))) > 0) return false;
      await tx.delete(projects).where(eq(projects.id, id));
      return true;
    });
  }

  return {
    show,
    list: async () =>
      Promise.all(
        (await db.select().from(projects).where(notInArray(projects.id, BUILT_IN_IDS)).orderBy(projects.name)).map(
          view,
        ),
      ),

    create: ({ name, repositories, settings }) =>
      withName(name, async () => {
        refuse("bad_name", nameFault(name));
        if (await named(name)) throw nameTaken(name);
        if (repositories.filter(({ primary }) => primary).length > 1) {
          throw new UserError("two_primaries", "Only one repository can be primary.");
        }
        const draft = repositories.reduce(withRepository, await withSettings(emptyDraft(name), settings));
        await store.save(undefined, draft);
        return show(draft.id);
      }),

    update: (project, { name, settings = {} }) =>
      change(project, (draft) => {
        refuse("bad_name", name && nameFault(name));
        return withSettings({ ...draft, name: name ?? draft.name }, settings);
      }),

    remove: (project) =>
      withProject(project, async ({ id }) => {
        guardBuiltIn(id);
        const mirrors = await repositoriesOf(db, id);
        do {
          const remaining = await db.select({ id: tasks.id }).from(tasks).where(eq(tasks.projectId, id));
          for (const task of remaining) await workflow.remove(task.id);
        } while (!(await deleteIfEmpty(id)));
        bus.publish({ type: "changed", topic: "projects", id });
        for (const mirror of mirrors) await git.detach(mirror.id);
      }),

    addRepository: (project, input) => change(project, (draft) => withRepository(draft, input)),

    updateRepository: (project, repository, wanted) =>
      change(project, (draft) => withChange(draft, findRepository(draft, repository).id, wanted)),

    removeRepository: (project, repository) =>
      change(project, (draft) => withoutRepository(draft, findRepository(draft, repository).id)),

    async apply({ yaml, ...options }) {
      const manifest = readManifest(yaml);
      const apply = (row?: ProjectRow) => applyManifest({ ...dependencies, store }, manifest, row, options);
      return withName(manifest.name, async () => {
        const existing = await named(manifest.name);
        return existing ? withProject(existing.id, apply) : apply();
      });
    },

    async exportYaml(project) {
      const row = await findProject(db, project);
      return writeManifest(await view(row), row.yamlStartup);
    },
  };
}

const isGiven = ([, value]: [string, unknown]): boolean => value !== undefined;
