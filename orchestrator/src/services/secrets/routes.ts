import { secretApi } from "@deskhand/protocol";
import { type Handler, handle } from "../../base/routes/handler.ts";
import type { Secrets } from "./secrets.ts";

export function secretRoutes(secrets: Secrets): Handler[] {
  return [
    handle(secretApi.list, ({ params }) => secrets.list(params.project)),
    handle(secretApi.set, async ({ params: { project, secret }, body, audit }) => {
      const saved = await secrets.set(project, secret, body);
      await audit("secret.set", `Set the secret ${secret}, locked to ${saved.hosts.join(", ")}.`, { project });
      return saved;
    }),
    handle(secretApi.remove, async ({ params: { project, secret }, audit }) => {
      await secrets.remove(project, secret);
      await audit("secret.removed", `Removed the secret ${secret}.`, { project });
      return { ok: true as const };
    }),
  ];
}
