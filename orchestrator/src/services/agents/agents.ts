import { agentApi, agents, findAgent, packagesOf, permissionApi } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Transact } from "../../base/events/transact.ts";
import { changedProject } from "../../base/jobs/jobs.ts";
import type { Log } from "../../base/log.ts";
import { handle } from "../../base/routes/handler.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import type { Feature } from "../../work/feature.ts";
import { findProject, settingsOf } from "../../work/projects/queries.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { agentNamed } from "./choice.ts";
import { createInstaller } from "./installer.ts";
import { createAgentService } from "./outward.ts";
import { decidePermission, openPermission } from "./permissions.ts";

interface Dependencies {
  db: Db;
  transact: Transact;
  bus: Bus;
  log: Log;
  settings: Pick<Settings, "cache">;
}

export function createAgents({ db, transact, bus, log, settings }: Dependencies): Feature {
  const installer = createInstaller({ cache: settings.cache, bus });

  async function install(name: string): Promise<void> {
    const agent = findAgent(name);
    if (agent && packagesOf(agent).length > 0) await installer.ensure(agent);
  }

  // A head start only: the project may be gone, a failure shows in the agent's status, and a sandbox asks again.
  const installAhead = (projectId: string) =>
    findProject(db, projectId)
      .then((project) => install(settingsOf(project).agent))
      .catch((err) => log.debug({ err }, "A project's agent was not installed ahead"));

  const agent = createAgentService({ db, installer, transact, log });
  return {
    outward: { agent },
    outwardForProjects: { agent },
    jobs: [{ name: "install-agent", wakesOn: changedProject, run: installAhead }],
    routes: [
      handle(agentApi.list, () => Promise.all(agents.map(installer.status))),
      handle(agentApi.install, async ({ params }) => {
        await install(params.agent);
        return installer.status(agentNamed(params.agent));
      }),
      handle(permissionApi.open, async ({ params }) => ({
        request: await openPermission(db, (await findTask(db, params.task)).id),
      })),
      handle(permissionApi.decide, ({ params, body, actor }) =>
        withTask(transact, params.task, (task) => decidePermission(task, body), actor),
      ),
    ],
    close: installer.close,
  };
}
