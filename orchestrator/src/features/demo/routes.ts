import { installationApi } from "@deskhand/protocol";
import { type Handler, handle } from "../../base/routes/handler.ts";
import type { Demo } from "./demo.ts";

export function demoRoutes(demo: Demo): Handler[] {
  return [handle(installationApi.demo, () => demo.start()), handle(installationApi.demoWall, () => demo.fillWall())];
}
