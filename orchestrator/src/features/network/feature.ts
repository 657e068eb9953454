import { networkApi } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { handle } from "../../base/routes/handler.ts";
import type { Gate } from "../../services/web/network/gate.ts";
import { containerRegistries } from "../../services/web/network/preset.ts";
import { pendingOf } from "../../services/web/network/queries.ts";
import type { Registries } from "../../services/web/network/registries.ts";
import type { Tally } from "../../services/web/network/tally.ts";
import { listHosts } from "../../services/web/network/view.ts";
import type { Feature } from "../../work/feature.ts";
import { assertCan } from "../../work/people/allowed.ts";
import { findTask } from "../../work/tasks/queries.ts";
import type { Projects } from "../projects/editing/projects.ts";
import { createDecisions } from "./decisions.ts";

interface Dependencies {
  db: Db;
  gate: Gate;
  tally: Tally;
  projects: Pick<Projects, "update">;
  registries: Pick<Registries, "preset">;
}

export function network({ db, gate, tally, projects, registries }: Dependencies): Feature {
  const decisions = createDecisions({ db, gate, projects });
  const routes = [
    handle(networkApi.list, async ({ params }) => {
      const { id, projectId } = await findTask(db, params.task);
      await tally.flush(id);
      return listHosts(db, id, await gate.policyOf({ taskId: id, projectId }));
    }),
    handle(networkApi.pending, async ({ params }) => {
      const rows = await pendingOf(db, (await findTask(db, params.task)).id);
      return rows.map(({ host, card, held }) => ({ host, card: card ?? 0, held }));
    }),
    handle(networkApi.decide, async ({ params, body, actor, subject, thing }) => {
      if (body.decision === "project") assertCan(subject, "maintain", thing);
      return { hosts: await decisions.decide(params.task, body.hosts, body.decision, actor) };
    }),
    handle(networkApi.revoke, ({ params, body, actor, subject, thing }) =>
      decisions.revoke(params.task, body.host, actor, () => assertCan(subject, "maintain", thing)),
    ),
    handle(networkApi.preset, async () => [...(await registries.preset()), ...containerRegistries]),
  ];
  return { routes };
}
