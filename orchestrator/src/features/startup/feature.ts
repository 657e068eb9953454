import { setupApi, startupApi } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { conflict } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import { done, handle } from "../../base/routes/handler.ts";
import type { Reach } from "../../engine/sandboxes/reach.ts";
import type { Git } from "../../services/git/context/git.ts";
import type { Feature } from "../../work/feature.ts";
import { SETUP, STARTUP } from "../../work/projects/scripts.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { createScripts, type StartupScripts } from "./startup.ts";

export function startup(needs: {
  db: Db;
  bus: Bus;
  git: Git;
  reach: Reach;
}): Feature & { scripts: StartupScripts; setupScripts: StartupScripts } {
  const { db, reach } = needs;
  const startup = createScripts(needs, STARTUP);
  const setup = createScripts(needs, SETUP);
  const routes = [
    handle(setupApi.show, ({ params }) => setup.show(params.project)),
    handle(setupApi.save, ({ params, body }) => setup.save(params.project, body)),
    handle(setupApi.history, ({ params }) => setup.history(params.project)),
    handle(startupApi.show, ({ params }) => startup.show(params.project)),
    handle(startupApi.save, ({ params, body }) => startup.save(params.project, body)),
    handle(startupApi.history, ({ params }) => startup.history(params.project)),
    handle(startupApi.rerun, async ({ params, signal }) => {
      const { script, source } = await startup.show((await findTask(db, params.task)).projectId);
      if (source === "none") throw conflict("no_startup", "The project has no startup script.");
      await (await reach(params.task, signal)).call("runStartup", { script });
      return done();
    }),
  ];
  return { routes, scripts: startup, setupScripts: setup };
}
