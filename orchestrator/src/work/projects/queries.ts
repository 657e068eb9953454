import { BUILT_IN_PROJECT, defaultProjectSettings, type ProjectSettings } from "@deskhand/protocol";
import { and, desc, eq, isNull, notLike, or, type SQL } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { notFound } from "../../base/errors.ts";
import { type ProjectRow, projects, type RepositoryRow, repositories } from "./tables.ts";

/** Everyone's Quick tasks has one name, by which only the first person's is found. */
export const hasName = (name: string): SQL | undefined =>
  and(eq(projects.name, name), notLike(projects.id, `${BUILT_IN_PROJECT.id}-%`));

export async function findProject(db: Db, idOrName: string): Promise<ProjectRow> {
  const found = await db
    .select()
    .from(projects)
    .where(or(eq(projects.id, idOrName), hasName(idOrName)));
  const project = found.find(({ id }) => id === idOrName) ?? found[0];
  if (!project) throw notFound("project", idOrName);
  return project;
}

/** A project is made with `record` stored, so one without it is older than recordings, and nobody has agreed to them. */
export function settingsOf(project: Pick<ProjectRow, "settings">): ProjectSettings {
  return { ...defaultProjectSettings, record: false, ...project.settings };
}

export async function findSettings(db: Db, projectId: string): Promise<ProjectSettings> {
  return settingsOf(await findProject(db, projectId));
}

/** The primary one comes first. */
export async function repositoriesOf(db: Db, projectId: string): Promise<RepositoryRow[]> {
  return db
    .select()
    .from(repositories)
    .where(and(eq(repositories.projectId, projectId), isNull(repositories.removedAt)))
    .orderBy(desc(repositories.primary), repositories.createdAt, repositories.name);
}
