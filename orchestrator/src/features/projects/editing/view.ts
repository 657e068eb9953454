import type { Project } from "@deskhand/protocol";
import { settingsOf } from "../../../work/projects/queries.ts";
import type { ProjectRow, RepositoryRow } from "../../../work/projects/tables.ts";

export function viewOf(project: ProjectRow, repositories: RepositoryRow[]): Project {
  return {
    id: project.id,
    name: project.name,
    repositories: repositories.map(({ id, name, url, baseBranch, primary, credentialKind, trusted, problem }) => ({
      id,
      name,
      url,
      baseBranch,
      primary,
      credential: credentialKind,
      trusted,
      problem,
    })),
    settings: settingsOf(project),
    createdAt: project.createdAt.toISOString(),
  };
}
