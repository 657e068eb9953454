import { can, meantBy, type Subject } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { notFound, orMissing } from "../../base/errors.ts";
import { findProject } from "../projects/queries.ts";
import type { ProjectRow } from "../projects/tables.ts";

/** For a project that is named in a query or a body. One that the subject may not see is missing. */
export async function findVisibleProject(db: Db, subject: Subject, idOrName: string): Promise<ProjectRow> {
  const project = await orMissing(findProject(db, meantBy(subject, idOrName)));
  if (!project || !can(subject, "read", { projectId: project.id })) throw notFound("project", idOrName);
  return project;
}

/** For a list's optional `?project`. */
export async function askedProject(db: Db, subject: Subject, asked: string | undefined): Promise<string | undefined> {
  return asked === undefined ? undefined : (await findVisibleProject(db, subject, asked)).id;
}
