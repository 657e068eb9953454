import { planApi } from "@deskhand/protocol";
import { handle } from "../../base/routes/handler.ts";
import type { Feature } from "../../work/feature.ts";
import { noteSteering } from "../../work/tasks/steering.ts";
import { createPlans, type Plans, type PlansOptions } from "./plans.ts";

export function plans(options: PlansOptions): Feature & { reviews: Plans } {
  const plans = createPlans(options);
  const routes = [
    handle(planApi.show, ({ params }) => plans.read(params.task)),
    handle(planApi.edit, async ({ params, body, actor }) => {
      await options.transact((unit) => noteSteering(unit, params.task), actor);
      return plans.edit(params.task, body);
    }),
    handle(planApi.comment, ({ params, body, actor }) => plans.comment(params.task, body, actor)),
    handle(planApi.approve, ({ params, body, actor }) => plans.approve(params.task, body.commit, actor)),
  ];
  return { routes, reviews: plans };
}
