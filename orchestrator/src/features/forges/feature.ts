import { forgeApi, ownForgeApi, pullApi } from "@deskhand/protocol";
import { done, handle } from "../../base/routes/handler.ts";
import type { Forges } from "../../services/forges/forges.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import type { Feature } from "../../work/feature.ts";
import { personOf } from "../../work/people/allowed.ts";
import { findProject } from "../../work/projects/queries.ts";
import { repositories } from "../../work/projects/tables.ts";
import { noteSteering } from "../../work/tasks/steering.ts";
import { createFreshener, type FreshOptions } from "../changes/fresh.ts";
import { createContinuing } from "./continuing.ts";
import { createIssues } from "./issues.ts";
import { createPulls, type Pulls, type PullsDependencies } from "./pulls.ts";
import { pullNeedOf, pullRequestsOf } from "./view.ts";

type Needs = Omit<PullsDependencies, "fresh"> & FreshOptions & { forges: Forges; workflow: Workflow };

/** Its `workflow` also takes a prompt that begins with an issue's address, and a branch to continue. */
export function pullRequests(needs: Needs): Feature & { workflow: Workflow; openPulls: Pulls["open"] } {
  const { db, transact, git, forges, workflow } = needs;
  const issues = createIssues(db, forges, { create: createContinuing(needs, workflow) });
  const pulls = createPulls({ ...needs, fresh: createFreshener(needs) });

  /** What the last token held up can go on with this one. */
  async function retryWith(name: string): Promise<void> {
    await pulls.retry();
    for (const row of await db.select().from(repositories)) {
      if (row.credential !== null || forges.locate(row)?.forge.name !== name) continue;
      await git.retryPushes({ repositoryId: row.id });
    }
  }

  const routes = [
    handle(forgeApi.list, async () => forges.list()),
    handle(forgeApi.connect, async ({ body, actor }) => {
      const forge = await forges.connect(body, actor);
      await retryWith(forge.name);
      return forge;
    }),
    handle(forgeApi.remove, ({ params, actor }) => forges.remove(params.forge, actor).then(done)),
    handle(forgeApi.repositories, ({ params }) => forges.repositories(params.forge)),
    handle(forgeApi.issue, async ({ params, query, subject }) =>
      issues.show((await findProject(db, params.project)).id, query.url, subject),
    ),
    handle(ownForgeApi.list, ({ subject }) => forges.own.list(personOf(subject).id)),
    handle(ownForgeApi.connect, async ({ params, body, subject, actor }) => {
      const own = await forges.own.connect(personOf(subject).id, params.forge, body.token, actor);
      await pulls.retry();
      return own;
    }),
    handle(ownForgeApi.remove, ({ params, subject, actor }) =>
      forges.own.remove(personOf(subject).id, params.forge, actor).then(done),
    ),
    handle(pullApi.draft, ({ params, actor }) => pulls.draft(params.task, actor)),
    handle(pullApi.open, ({ params, body, actor }) => pulls.open(params.task, body, actor)),
    handle(pullApi.refresh, ({ params }) => pulls.refresh(params.task)),
    handle(pullApi.release, async ({ params, actor }) => {
      await transact((unit) => noteSteering(unit, params.task), actor);
      return pulls.release(params.task);
    }),
  ];
  return {
    routes,
    jobs: [pulls.polling, forges.own.sweep],
    viewColumns: (taskId) => ({ pullRequests: pullRequestsOf(taskId) }),
    needs: pullNeedOf,
    close: pulls.close,
    openPulls: pulls.open,
    workflow: { ...workflow, create: issues.create },
  };
}
