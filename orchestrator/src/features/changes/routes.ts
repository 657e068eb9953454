import { changeApi } from "@deskhand/protocol";
import { type Handler, handle } from "../../base/routes/handler.ts";
import type { ChangeReviews } from "./changes.ts";

export function changeRoutes(changes: ChangeReviews): Handler[] {
  return [
    handle(changeApi.list, ({ params, query }) => changes.list(params.task, query.since)),
    handle(changeApi.patches, ({ params, body, signal }) => changes.patches(params.task, body, signal)),
    handle(changeApi.diff, ({ params, query }) => changes.diff(params.task, query.since)),
    handle(changeApi.comment, ({ params, body }) => changes.comment(params.task, body)),
    handle(changeApi.merge, ({ params, body }) => changes.merge(params.task, body)),
  ];
}
