import { integrationApi, pathOf } from "@deskhand/protocol";
import { type Handler, handle } from "../../base/routes/handler.ts";
import type { Integrations } from "./integrations.ts";
import type { SignIn } from "./sign-in.ts";

export function integrationRoutes(
  integrations: Integrations,
  signIn: SignIn,
  publicUrl: string | undefined,
): Handler[] {
  return [
    handle(integrationApi.list, ({ params }) => integrations.list(params.project)),
    handle(integrationApi.connect, async ({ params: { project, integration }, body, audit }) => {
      const connected = await integrations.connect(project, integration, body);
      const { origin } = new URL(connected.url);
      await audit("integration.set", `Set the integration ${integration}, at ${origin}.`, { project });
      return connected;
    }),
    handle(integrationApi.signIn, async ({ params, request }) => {
      const callback = (publicUrl ?? `http://${request.host}`) + pathOf(integrationApi.callback);
      return { url: await signIn.begin(params.project, params.integration, callback) };
    }),
    handle(integrationApi.callback, async ({ query, reply, audit }) => {
      const { row, signedIn } = await signIn.finish(query);
      const project = row.projectId;
      if (signedIn) await audit("integration.signed_in", `Signed in to the integration ${row.name}.`, { project });
      reply.status(303).header("location", `/projects/${encodeURIComponent(project)}/settings/integrations`);
      return row.problem ?? `${row.name} is connected.`;
    }),
    handle(integrationApi.check, ({ params }) => integrations.check(params.project, params.integration)),
    handle(integrationApi.setTool, async ({ params: { project, integration }, body, audit }) => {
      const changed = await integrations.setTool(project, integration, body);
      const text = `Turned ${body.enabled ? "on" : "off"} the tool ${body.name} of ${integration}.`;
      await audit("integration.tool", text, { project });
      return changed;
    }),
    handle(integrationApi.remove, async ({ params: { project, integration }, audit }) => {
      await integrations.remove(project, integration);
      await audit("integration.removed", `Removed the integration ${integration}.`, { project });
      return { ok: true as const };
    }),
  ];
}
