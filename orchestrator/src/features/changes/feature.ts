import { changeApi, checkoutApi } from "@deskhand/protocol";
import { handle } from "../../base/routes/handler.ts";
import type { Feature } from "../../work/feature.ts";
import { type ChangesOptions, createChanges } from "./changes.ts";

export function changes(options: ChangesOptions): Feature {
  const changes = createChanges(options);
  const routes = [
    handle(changeApi.list, ({ params, query }) => changes.list(params.task, query.since)),
    handle(changeApi.patches, ({ params, body, signal }) => changes.patches(params.task, body, signal)),
    handle(changeApi.diff, ({ params, query }) => changes.diff(params.task, query.since)),
    handle(changeApi.comment, ({ params, body, actor }) => changes.comment(params.task, body, actor)),
    handle(changeApi.merge, ({ params, body, actor }) => changes.merge(params.task, body, actor)),
    handle(checkoutApi.show, ({ params }) => changes.checkouts.show(params.task)),
    handle(checkoutApi.pack, ({ params, query, signal }) => changes.checkouts.pack(params.task, query, signal)),
  ];
  return { routes };
}
