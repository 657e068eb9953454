import { comparisonApi } from "@deskhand/protocol";
import type { Transact } from "../../base/events/transact.ts";
import { handle } from "../../base/routes/handler.ts";
import type { Once } from "../../engine/tasks/once.ts";
import { withReadable } from "../../services/files/access.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import type { Feature } from "../../work/feature.ts";
import { findProject } from "../../work/projects/queries.ts";
import { createComparisons } from "./comparisons.ts";
import { createFork, type ForkNeeds } from "./fork.ts";

type Needs = ForkNeeds & { transact: Transact; once: Once; withIssues: Workflow };

export function comparisons(needs: Needs): Feature {
  const { db, transact, once } = needs;
  const comparisons = createComparisons({ db, transact, workflow: needs.withIssues });
  const fork = createFork(needs);
  const routes = [
    handle(comparisonApi.start, async ({ params, body: { key, ...input }, actor, subject }) => {
      const { id } = await findProject(db, params.project);
      return once.tasks(`comparison:${id}`, actor, key, async (creationKey) =>
        comparisons.start(id, await withReadable(db, subject, input), actor, { subject, creationKey }),
      );
    }),
    handle(comparisonApi.fork, ({ params: { task }, body: { key, ...asked }, actor }) =>
      once.task(`fork:${task}`, actor, key, (creationKey) => fork(task, asked, actor, creationKey)),
    ),
    handle(comparisonApi.keep, ({ params, actor }) => comparisons.keep(params.task, actor)),
  ];
  return { routes };
}
