import { projectApi } from "@deskhand/protocol";
import { type Handler, handle } from "../../base/routes/handler.ts";
import type { StartupScripts } from "../startup/startup.ts";
import type { Projects } from "./editing/projects.ts";

/** A project's pages open with this route, so a slow upstream must not hold it for long. */
const FETCH_PATIENCE_MS = 2000;

export function projectRoutes(projects: Projects, startup: Pick<StartupScripts, "show">): Handler[] {
  return [
    handle(projectApi.list, () => projects.list()),
    handle(projectApi.create, ({ body }) => projects.create(body)),
    handle(projectApi.show, async ({ params }) => ({
      startup: await startup.show(params.project, FETCH_PATIENCE_MS),
      ...(await projects.show(params.project)),
    })),
    handle(projectApi.update, ({ params, body }) => projects.update(params.project, body)),
    handle(projectApi.remove, async ({ params }) => {
      await projects.remove(params.project);
      return { ok: true as const };
    }),
    handle(projectApi.addRepository, ({ params, body }) => projects.addRepository(params.project, body)),
    handle(projectApi.updateRepository, ({ params, body }) =>
      projects.updateRepository(params.project, params.repository, body),
    ),
    handle(projectApi.removeRepository, ({ params }) => projects.removeRepository(params.project, params.repository)),
    handle(projectApi.apply, ({ body }) => projects.apply(body)),
    handle(projectApi.export, async ({ params }) => ({ yaml: await projects.exportYaml(params.project) })),
  ];
}
