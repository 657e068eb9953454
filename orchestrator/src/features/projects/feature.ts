import { projectApi } from "@deskhand/protocol";
import { done, handle } from "../../base/routes/handler.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import type { Feature } from "../../work/feature.ts";
import type { StartupScripts } from "../startup/startup.ts";
import { stopAbandoned } from "./abandoned.ts";
import { createProjects } from "./create-projects.ts";
import type { Projects, ProjectsDependencies } from "./editing/projects.ts";
import { dropUnused } from "./editing/removal.ts";

/** A project's pages open with this route, so a slow upstream must not hold it for long. */
const FETCH_PATIENCE_MS = 2000;
const TIDY_MS = 10 * 60_000;

export function projects(
  needs: ProjectsDependencies & { startup: Pick<StartupScripts, "show">; workflow: Pick<Workflow, "stop"> },
): Feature & { editing: Projects } {
  const projects = createProjects(needs);
  const { startup } = needs;
  const routes = [
    handle(projectApi.list, ({ subject }) => projects.list(subject)),
    handle(projectApi.create, ({ body, actor }) => projects.create(body, actor)),
    handle(projectApi.show, async ({ params }) => ({
      startup: await startup.show(params.project, FETCH_PATIENCE_MS),
      setup: await needs.setup.read(params.project),
      ...(await projects.show(params.project)),
    })),
    handle(projectApi.update, ({ params, body, actor, subject }) =>
      projects.update(params.project, body, actor, subject),
    ),
    handle(projectApi.remove, ({ params, actor }) => projects.remove(params.project, actor).then(done)),
    handle(projectApi.addRepository, ({ params, body, actor, subject }) =>
      projects.addRepository(params.project, body, actor, subject),
    ),
    handle(projectApi.updateRepository, ({ params, body, actor, subject }) =>
      projects.updateRepository(params.project, params.repository, body, actor, subject),
    ),
    handle(projectApi.removeRepository, ({ params, actor }) =>
      projects.removeRepository(params.project, params.repository, actor),
    ),
    handle(projectApi.apply, ({ body, actor, subject }) => projects.apply(body, actor, subject)),
    handle(projectApi.export, async ({ params }) => ({ yaml: await projects.exportYaml(params.project) })),
  ];
  const tidying = { name: "removed-repositories", everyMs: TIDY_MS, run: () => dropUnused(needs.db, needs.git) };
  return { routes, jobs: [tidying, stopAbandoned(needs)], editing: projects };
}
