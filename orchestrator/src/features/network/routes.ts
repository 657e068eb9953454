import { networkApi } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { type Handler, handle } from "../../base/routes/handler.ts";
import type { Gate } from "../../services/web/network/gate.ts";
import { containerRegistries } from "../../services/web/network/preset.ts";
import { pendingOf } from "../../services/web/network/queries.ts";
import type { Registries } from "../../services/web/network/registries.ts";
import type { Tally } from "../../services/web/network/tally.ts";
import { listHosts } from "../../services/web/network/view.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { type Decisions, describeRevocation } from "./decisions.ts";

interface Dependencies {
  db: Db;
  gate: Gate;
  tally: Tally;
  decisions: Decisions;
  registries: Pick<Registries, "preset">;
}

export function networkRoutes({ db, gate, tally, decisions, registries }: Dependencies): Handler[] {
  return [
    handle(networkApi.list, async ({ params }) => {
      const { id, projectId } = await findTask(db, params.task);
      await tally.flush(id);
      return listHosts(db, id, await gate.policyOf({ taskId: id, projectId }));
    }),
    handle(networkApi.pending, async ({ params }) => {
      const rows = await pendingOf(db, (await findTask(db, params.task)).id);
      return rows.map(({ host, card, held }) => ({ host, card: card ?? 0, held }));
    }),
    handle(networkApi.decide, async ({ params, body, audit }) => {
      const hosts = await decisions.decide(params.task, body.hosts, body.decision);
      const [action, verb] =
        body.decision === "deny" ? (["web.deny", "Denied"] as const) : (["web.allow", "Allowed"] as const);
      const scope = body.decision === "project" ? "project" : "task";
      await audit(action, `${verb} ${hosts.join(", ")} for the ${scope}.`, { task: params.task });
      return { hosts };
    }),
    handle(networkApi.revoke, async ({ params, body, audit }) => {
      const revoked = await decisions.revoke(params.task, body.host);
      await audit("web.revoke", describeRevocation(revoked.host, revoked.was), { task: params.task });
      return revoked;
    }),
    handle(networkApi.preset, async () => [...(await registries.preset()), ...containerRegistries]),
  ];
}
