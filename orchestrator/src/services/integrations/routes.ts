import { integrationApi, pathOf } from "@deskhand/protocol";
import { done, type Handler, handle } from "../../base/routes/handler.ts";
import { ownAddress } from "../../base/routes/own-address.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { isAdministrator } from "../../work/people/allowed.ts";
import type { Integrations } from "./integrations.ts";
import type { SignIn } from "./sign-in.ts";

export function integrationRoutes(
  integrations: Integrations,
  signIn: SignIn,
  settings: Pick<Settings, "url">,
): Handler[] {
  return [
    handle(integrationApi.list, ({ params }) => integrations.list(params.project)),
    handle(integrationApi.connect, ({ params, body, actor, subject }) =>
      integrations.connect(params.project, params.integration, body, actor, isAdministrator(subject)),
    ),
    handle(integrationApi.signIn, async ({ params, request }) => {
      const callback = ownAddress(settings, request.host) + pathOf(integrationApi.callback);
      return { url: await signIn.begin(params.project, params.integration, callback) };
    }),
    handle(integrationApi.callback, async ({ query, reply, actor }) => {
      const { row } = await signIn.finish(query, actor);
      const project = row.projectId;
      reply.status(303).header("location", `/projects/${encodeURIComponent(project)}/settings/integrations`);
      return row.problem ?? `${row.name} is connected.`;
    }),
    handle(integrationApi.check, ({ params }) => integrations.check(params.project, params.integration)),
    handle(integrationApi.setTool, ({ params, body, actor }) =>
      integrations.setTool(params.project, params.integration, body, actor),
    ),
    handle(integrationApi.remove, ({ params, actor }) =>
      integrations.remove(params.project, params.integration, actor).then(done),
    ),
  ];
}
