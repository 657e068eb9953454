import { secretApi } from "@deskhand/protocol";
import { done, type Handler, handle } from "../../base/routes/handler.ts";
import type { Secrets } from "./secrets.ts";

export function secretRoutes(secrets: Secrets): Handler[] {
  return [
    handle(secretApi.list, ({ params }) => secrets.list(params.project)),
    handle(secretApi.set, ({ params, body, actor }) => secrets.set(params.project, params.secret, body, actor)),
    handle(secretApi.remove, ({ params, actor }) => secrets.remove(params.project, params.secret, actor).then(done)),
  ];
}
