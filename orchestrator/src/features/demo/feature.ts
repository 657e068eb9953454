import { installationApi } from "@deskhand/protocol";
import { handle } from "../../base/routes/handler.ts";
import type { Feature } from "../../work/feature.ts";
import type { DemoNeeds } from "./demo.ts";
import { createDemo } from "./demo.ts";

export function demo(needs: DemoNeeds): Feature {
  const demo = createDemo(needs);
  const routes = [
    handle(installationApi.demo, ({ actor }) => demo.start(actor)),
    handle(installationApi.demoWall, ({ actor }) => demo.fillWall(actor)),
  ];
  return { routes };
}
