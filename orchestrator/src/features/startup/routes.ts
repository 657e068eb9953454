import { startupApi } from "@deskhand/protocol";
import { type Handler, handle } from "../../base/routes/handler.ts";
import type { StartupScripts } from "./startup.ts";

export function startupRoutes(startup: StartupScripts): Handler[] {
  return [
    handle(startupApi.show, ({ params }) => startup.show(params.project)),
    handle(startupApi.save, ({ params, body }) => startup.save(params.project, body)),
    handle(startupApi.history, ({ params }) => startup.history(params.project)),
  ];
}
