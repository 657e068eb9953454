import { planApi } from "@deskhand/protocol";
import { type Handler, handle } from "../../base/routes/handler.ts";
import type { Plans } from "./plans.ts";

export function planRoutes(plans: Plans): Handler[] {
  return [
    handle(planApi.show, ({ params }) => plans.read(params.task)),
    handle(planApi.edit, ({ params, body }) => plans.edit(params.task, body)),
    handle(planApi.comment, ({ params, body }) => plans.comment(params.task, body)),
    handle(planApi.approve, ({ params, body }) => plans.approve(params.task, body.commit)),
  ];
}
